"""The script of `gui` on ten times the rows of germany.csv, enlarged in two ways.

One adds nine copies under other channel names. The other adds nine copies before the first date,
shifted by whole weeks, so that ZDF's own history is ten times as long.
"""

import shutil
from collections.abc import Iterator

from benchmarks.gui_session import RATINGS_PATH, measure_history
from benchmarks.measurement import Measurement
from benchmarks.ratings_files import add_channel_copies, add_earlier_copies


def run_benchmark() -> Iterator[Measurement]:
    if shutil.which("Xvfb") and RATINGS_PATH.is_file():
        yield from measure_history("ZDF among 20 channels", add_channel_copies)
        yield from measure_history("ZDF over 47 years", add_earlier_copies)
