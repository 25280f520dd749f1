"""`state` on the shared corpus. Each case takes one tier, and in the preset long all of them."""

import os
import zlib

from harness import CORPUS, cases_in, engines, needs_shared, over
from states import check_states

pytestmark = needs_shared
ENGINES = engines()
FOLDERS = (
    "circt",
    "dynamatic",
    "dynamatic-speculation",
    "bench",
    "bench-dynamatic",
    "bench-irregular",
)


@over("case", cases_in(*(CORPUS / name for name in FOLDERS)))
def test_states_agree_with_the_waveform_and_with_rtl(case, tmp_path):
    one = [ENGINES[zlib.crc32(case.name.encode()) % len(ENGINES)]]
    check_states(case, ENGINES if "SLUICE_LONG" in os.environ else one, tmp_path)
