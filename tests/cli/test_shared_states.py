"""`state` on the shared corpus: a third of it on one tier each; in the preset long, all on all."""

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
IS_LONG = "SLUICE_LONG" in os.environ


@over("case", cases_in(*(CORPUS / name for name in FOLDERS))[:: 1 if IS_LONG else 3])
def test_states_agree_with_the_waveform_and_with_rtl(case, tmp_path):
    one = [ENGINES[zlib.crc32(case.name.encode()) % len(ENGINES)]]
    check_states(case, ENGINES if IS_LONG else one, tmp_path)
