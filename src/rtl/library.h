#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>

#include "rtl/hdl_text.h"
#include "sluice/files.h"
#include "support/source.h"

namespace sluice::rtl {

/// By the extension. Nothing for a file that is neither.
std::optional<Language> languageOf(const std::filesystem::path& path);

struct HdlFile {
    std::shared_ptr<const Source> source;
    Language language;
    std::string includedAs = {}; ///< if it is not compiled, but another file names it so
};

/// Makes inputs of the files that these pull in by `include or $readmem.
void readIncluded(std::vector<HdlFile> files, InputFiles& inputs);

/// The files that one module needs, its own first.
struct Needs {
    std::vector<HdlFile> files;
    /// The same for the same contents, whatever name the generator gave to the module.
    std::string digest;
    bool complete = true; ///< each module that they instantiate is among them, in its language

    size_t bytes() const;
};

/// Files of RTL, and which module is in which.
class Library {
public:
    explicit Library(std::vector<HdlFile> files);

    /// The file that has a module, best one in that language.
    const HdlFile* find(std::string_view module, Language preferred) const;

    /// Without `cores`, the module's own file loses the instances that have no part in a handshake.
    std::shared_ptr<const Needs> needsOf(const std::string& module, Language language, bool cores);

private:
    std::vector<HdlFile> files_;
    /// Modules and packages. A name's first file declares it, and any others have its bodies.
    std::map<std::pair<std::string, Language>, std::vector<size_t>> places_;
    std::vector<size_t> ofMacros_;
    std::map<std::tuple<std::string, Language, bool>, std::shared_ptr<const Needs>> needs_;
};

} // namespace sluice::rtl
