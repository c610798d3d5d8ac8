"""Every feature of the window, on the demo and on germany.csv (ZDF), on a virtual 1366×768 screen.

A script (`window_script.py`) imports, opens each tab, page and dialog, edits, plans, publishes,
takes an overrun, imports the next week and cancels each kind of job, with real worker processes. A
command is timed until its result is painted. A stall is the longest delay of a 2 ms timer, which
includes the command's own handler. Kernels are already compiled. No comparable library has a GUI,
so the reference is each measurement's goal.
"""

import shutil
from collections.abc import Iterator

from benchmarks.gui_session import RATINGS_PATH, measure_demo, measure_history
from benchmarks.measurement import Measurement


def run_benchmark() -> Iterator[Measurement]:
    if shutil.which("Xvfb"):
        yield from measure_demo()
        if RATINGS_PATH.is_file():
            yield from measure_history("ZDF")
