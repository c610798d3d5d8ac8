"""Size and launch times of the frozen bundle, on a virtual 1366×768 screen.

Build it first with `python -m installers`; without it, or without Xvfb, nothing is measured.
A first launch has an empty data directory. The window is up at the first change in the chart area,
and the tuned charts are ready at the last. Each time is the median of three, with the files in the
page cache. The reference is the same program in the checkout, prebuilt as `start.py` does it.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.launch_timing import CHART_ROWS, build_environment, time_launch
from benchmarks.measurement import Measurement
from installers import BUILD_DIRECTORY
from installers.bundle import MAX_BUNDLE_MB, measure_size_mb
from installers.first_launch import has_tuned
from installers.linux.screen import open_virtual_screen

_REPEAT_COUNT = 3


def run_benchmark() -> Iterator[Measurement]:
    bundle = BUILD_DIRECTORY / "daypart"
    if not (bundle.is_dir() and shutil.which("Xvfb")):
        return
    yield Measurement(
        "Bundle, unpacked", f"{measure_size_mb(bundle):.0f} MB", f"limit: {MAX_BUNDLE_MB} MB"
    )
    subprocess.run([sys.executable, "-m", "daypart.app.prebuild"], check=True)
    frozen_times, checkout_times = map(
        _time_launches, (bundle / "daypart", Path(sys.executable).with_name("daypart"))
    )
    for milestone in frozen_times:
        yield Measurement(
            milestone,
            f"{frozen_times[milestone]:.1f} s",
            f"from the checkout: {checkout_times[milestone]:.1f} s",
        )


def _time_launches(executable: Path) -> dict[str, float]:
    times = defaultdict(list)
    for _ in range(_REPEAT_COUNT):
        with tempfile.TemporaryDirectory() as home, open_virtual_screen() as screen:
            environment = os.environ | build_environment(home, screen)
            for launch in ("First launch", "Second launch"):
                change_times = time_launch(executable, environment, screen)[CHART_ROWS]
                times[f"{launch}: the window is up"].append(change_times[0])
                times[f"{launch}: the tuned charts are ready"].append(change_times[-1])
            if has_tuned(Path(home)):
                raise SystemExit(f"{executable} did not use its prebuilt forecaster.")
    return {milestone: median(seconds) for milestone, seconds in times.items()}
