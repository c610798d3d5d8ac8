"""One scripted session in the main window, and the measurements that summarise it."""

import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from operator import attrgetter
from pathlib import Path

import pandas as pd

from benchmarks import window_script
from benchmarks.measurement import SHARED_DIRECTORY, Measurement, run_in_subprocess
from benchmarks.window_driver import CommandTiming, WindowDriver
from daypart.app.gui import DaypartApplication, open_window
from daypart.ui.shell.startup_project import open_startup_workspace
from daypart.ui.state.job_runner import JobRunner
from installers.linux.screen import open_virtual_screen

RATINGS_PATH = SHARED_DIRECTORY / "data" / "ratings" / "germany.csv"

_STALL_GOAL_SECONDS = 0.1
_LISTED_COUNT = 4
_STARTUP_WAIT_COUNT = 10
"""The first 3 s after loading, in which modules are preloaded, are watched for stalls too."""


def measure_demo() -> Iterator[Measurement]:
    lines = [line for line in window_script.ALL_LINES if "drop {" not in line]
    yield from _summarise_timings("Demo", _run_in_new_process(lines))


def measure_history(
    name: str, enlarge_table: Callable[[pd.DataFrame], pd.DataFrame] = lambda table: table
) -> Iterator[Measurement]:
    """Import `enlarge_table(rows of germany.csv)`, less its last week, and run the script."""
    table = enlarge_table(pd.read_csv(RATINGS_PATH, dtype=str, keep_default_na=False))
    is_last_week = table["date"].isin(sorted(table["date"].unique())[-7:])
    with tempfile.TemporaryDirectory() as directory:
        paths = {
            "history_file": Path(directory, "past.csv"),
            "week_file": Path(directory, "week.csv"),
        }
        table[~is_last_week].to_csv(paths["history_file"], index=False)
        table[is_last_week].to_csv(paths["week_file"], index=False)
        lines = [
            window_script.FIRST_IMPORT_LINE,
            *window_script.ALL_LINES,
            window_script.REOPENING_LINE,
        ]
        timings = _run_in_new_process([line.format(**paths) for line in lines])
    yield from _summarise_timings(f"{name}, {len(table):,} rows", timings)


def _run_in_new_process(lines: Sequence[str]) -> list[CommandTiming]:
    with tempfile.TemporaryDirectory() as home, open_virtual_screen() as screen:
        environment = {"DISPLAY": screen.display, "QT_QPA_PLATFORM": "xcb", "DAYPART_HOME": home}
        return run_in_subprocess(partial(_run_session, environment, lines))


def _run_session(environment: dict[str, str], lines: Sequence[str]) -> list[CommandTiming]:
    os.environ.update(environment)
    application, jobs = DaypartApplication(), JobRunner()
    workspace, _ = open_startup_workspace(None, jobs)
    window = open_window(application, workspace, jobs)
    driver = WindowDriver(window)
    try:
        startup_lines = ["wait"] + ["wait &"] * _STARTUP_WAIT_COUNT
        return [timing for line in (*startup_lines, *lines) for timing in driver.run_line(line)]
    finally:
        window.close()


def _summarise_timings(name: str, timings: list[CommandTiming]) -> Iterator[Measurement]:
    stall_count = sum(timing.stall_seconds > _STALL_GOAL_SECONDS for timing in timings)
    yield Measurement(
        f"**{name}**: commands that stall over 100 ms",
        f"{stall_count} of {len(timings)}",
        "goal: 0",
    )
    cancellations = [timing for timing in timings if timing.name.endswith("Cancel")]
    jobs = [timing for timing in timings if timing.has_job]
    for description, candidates, attribute, goal in (
        ("Longest stalls", timings, "stall_seconds", "goal: 100 ms"),
        ("Longest stalls, in CPU time", timings, "stall_cpu_seconds", ""),
        (
            f"Slowest of {len(cancellations)} presses of Cancel",
            cancellations,
            "seconds",
            "goal: 300 ms",
        ),
        ("Slowest features without a job", [t for t in timings if not t.has_job], "seconds", ""),
        ("Slowest features with a job", jobs, "seconds", ""),
    ):
        get_seconds = attrgetter(attribute)
        slowest = sorted(candidates, key=get_seconds, reverse=True)[:_LISTED_COUNT]
        value = "; ".join(f"{1000 * get_seconds(t):,.0f} ms ({t.name})" for t in slowest)
        yield Measurement(description, value.replace("|", "/"), goal)
