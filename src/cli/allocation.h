#pragma once

namespace sluice::cli {

/// Set-up frees large vectors and makes others. Reusing their pages saves a fault on each.
void reuseFreedPages();

} // namespace sluice::cli
