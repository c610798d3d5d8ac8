"""`daypart forecast` on the last test week of germany.csv, and importing that week in the window.

The peer is `boosting_peer.py --last-week`, run by the interpreter in `DAYPART_PEER_PYTHON`, which
needs pandas, LightGBM and CatBoost. Both are new processes, with kernels already compiled. The
window is timed from applying the import until the week's projection uses the new ratings.
"""

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.measurement import SHARED_DIRECTORY, Measurement, measure_process, run_in_subprocess
from benchmarks.ratings_files import GERMANY_PATH, split_last_week


def run_benchmark() -> Iterator[Measurement]:
    if not GERMANY_PATH.is_file():
        return
    with tempfile.TemporaryDirectory() as name:
        split_last_week(pd.read_csv(GERMANY_PATH, dtype=str), directory := Path(name))
        past, week = directory / "past.csv", directory / "week.csv"
        options = ["--history", past, "--schedule", "schedule.csv", "--out", "out.csv"]
        seconds, megabytes = measure_process(
            [Path(sys.executable).with_name("daypart"), "forecast", *options], directory
        )
        reference = "peer not run"
        if peer_command := get_peer_command():
            peer_seconds, _ = measure_process(peer_command, directory)
            reference = f"peer: {peer_seconds:.1f} s, a ratio of {seconds / peer_seconds:.2f}"
        yield Measurement("`daypart forecast`", f"{seconds:.1f} s", reference)
        yield Measurement("Its peak memory", f"{megabytes:.0f} MB", "goal: 500 MB")
        training_seconds, update_seconds = run_in_subprocess(partial(_time_update, past, week))
        yield Measurement(
            "Projections up to date after importing a week",
            f"{update_seconds:.1f} s",
            f"goal: 2 s; tuning in full: {training_seconds:.1f} s",
        )


def get_peer_command() -> list[str | Path] | None:
    """Return the peer's command line, or None if `DAYPART_PEER_PYTHON` is not set."""
    python = os.environ.get("DAYPART_PEER_PYTHON")
    script = SHARED_DIRECTORY / "tools" / "boosting_peer.py"
    return [python, script, GERMANY_PATH, "--last-week"] if python else None


def _time_update(past: Path, week: Path) -> tuple[float, float]:
    """Return the seconds until projections are current after importing `past`, and then `week`."""
    os.environ |= {"QT_QPA_PLATFORM": "offscreen", "DAYPART_HOME": str(past.parent)}
    from PySide6.QtCore import QEventLoop

    from daypart.app.gui import DaypartApplication, open_window
    from daypart.core.importing.reader import read_file
    from daypart.core.project.import_edits import merge_imported_data
    from daypart.core.project.project import Project
    from daypart.core.workspace import Workspace
    from daypart.ui.state.job_runner import JobRunner

    application, jobs = DaypartApplication(), JobRunner()
    workspace = Workspace.create_file(past.with_suffix(".daypart"), Project())
    window = open_window(application, workspace, jobs)
    app_state, durations = window.app_state, []
    # Unlike `QTest.qWait`, an event loop releases the GIL to the jobs' threads while it waits.
    event_loop = QEventLoop()
    jobs.changed.connect(event_loop.quit)
    for path in (past, week):
        project = merge_imported_data(app_state.project, batches=read_file(path).encode_batches())
        previous, start_time = app_state.forecaster, time.perf_counter()
        app_state.apply_edit("Import", project)
        while app_state.forecaster is previous and jobs.active_jobs:
            event_loop.exec()
        assert app_state.forecaster is not previous
        assert app_state.week_forecast.projection is not None
        durations.append(time.perf_counter() - start_time)
    window.close()
    jobs.close()
    return durations[0], durations[1]
