"""Wall-clock time and peak memory of each command as a new process, with its kernels compiled.

The history is germany.csv without its last week, which `import` adds and `forecast` projects. The
tenfold histories add nine copies of it, as smaller channels or as earlier years. They run a
selection of the commands, or all if `DAYPART_BENCHMARK_ALL` is set. The exported project has a
tuned model and an edited publication. The forecast's peer needs `DAYPART_PEER_PYTHON`.
"""

import os
import shlex
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from benchmarks.forecast_speed import get_peer_command
from benchmarks.measurement import SHARED_DIRECTORY, Measurement, measure_process, run_in_subprocess
from benchmarks.ratings_files import (
    GERMANY_PATH,
    add_channel_copies,
    add_earlier_copies,
    split_last_week,
)

_ORIGINAL, _WIDE, _LONG = "germany.csv", "10× the channels", "10× the years"
_SYSTEMS_PATH = SHARED_DIRECTORY / "method" / "published-systems.json"
_FIRST_EXPORT = "export p.daypart --out out.xlsx"
_PEER_SCRIPTS = {
    "convert": ("pandas, CSV to CSV", "import pandas; pandas.read_csv('past.csv').to_csv('o.csv')"),
    "--help": ("Python's start-up", "pass"),
}


class _TimedCommand(NamedTuple):
    arguments: str
    histories: tuple[str, ...] = (_ORIGINAL,)
    """The histories on which it runs by default."""


_COMMANDS = (
    _TimedCommand("convert past.csv --out out.csv", (_ORIGINAL, _WIDE)),
    _TimedCommand("import p.daypart past.csv --create", (_ORIGINAL, _WIDE, _LONG)),
    _TimedCommand("import p.daypart week.csv", (_ORIGINAL, _WIDE, _LONG)),
    _TimedCommand("forecast --schedule schedule.csv --out out.csv", (_ORIGINAL, _WIDE, _LONG)),
    _TimedCommand("plan --out out.xlsx", (_ORIGINAL, _WIDE)),
    _TimedCommand("plan --allow-reruns --out out.xlsx"),
    *(
        _TimedCommand(f"plan --weeks {week_count}{option} --out out.csv")
        for week_count in (13, 52)
        for option in ("", " --allow-reruns")
    ),
    _TimedCommand(_FIRST_EXPORT),
    *(_TimedCommand(f"export p.daypart --out out.{suffix}") for suffix in ("csv", "xml", "pdf")),
    _TimedCommand("export p.daypart --weeks 13 --out out.xlsx"),
    *(_TimedCommand(f"export p.daypart --amendment --out out.{s}") for s in ("xlsx", "pdf")),
    _TimedCommand("report --out out.xlsx", (_ORIGINAL, _WIDE)),
    *(_TimedCommand(f"report --out out.{suffix}") for suffix in ("pdf", "csv")),
    _TimedCommand("backtest --weeks 1"),
)
_COMMANDS_WITHOUT_HISTORY = (_TimedCommand("solve systems.json"), _TimedCommand("--help"))


def run_benchmark() -> Iterator[Measurement]:
    if not GERMANY_PATH.is_file():
        return
    histories = _ORIGINAL, _WIDE, _LONG
    with tempfile.TemporaryDirectory() as root:
        directories = {history: Path(root, str(index)) for index, history in enumerate(histories)}
        # A child's peak memory includes its parent's, so the large tables stay in other processes.
        for history, directory in directories.items():
            run_in_subprocess(partial(_write_inputs, history, directory))
        for command in (*_COMMANDS, *_COMMANDS_WITHOUT_HISTORY):
            runs_on_all = command in _COMMANDS and os.environ.get("DAYPART_BENCHMARK_ALL")
            results = [
                f"{history}: " * (history != _ORIGINAL)
                + _time_command(command.arguments, directories[history])
                for history in (histories if runs_on_all else command.histories)
            ]
            yield Measurement(
                f"`{command.arguments}`",
                "; ".join(results),
                _time_peer(command.arguments.split()[0], directories[_ORIGINAL]),
            )


def _write_inputs(history: str, directory: Path) -> None:
    table = pd.read_csv(GERMANY_PATH, dtype=str)
    if history == _WIDE:
        table = add_channel_copies(table)
        # Channels with equal rows would share one cached draft.
        scales = 0.97 ** (pd.factorize(table["channel"])[0] // 2)
        table["rating"] = (table["rating"].astype(float) * scales).round().astype("Int64")
    elif history == _LONG:
        table = add_earlier_copies(table)
    directory.mkdir()
    split_last_week(table, directory)
    _SYSTEMS_PATH.copy(directory / "systems.json")


def _time_command(arguments: str, directory: Path) -> str:
    name, *options = shlex.split(arguments)
    if name in ("forecast", "plan", "report", "backtest"):
        options += ["--history", "past.csv"]
    if arguments == _FIRST_EXPORT:
        run_in_subprocess(partial(_prepare_export, directory / "p.daypart"))
    executable = Path(sys.executable).with_name("daypart")
    seconds, megabytes = measure_process([executable, name, *options], directory)
    return f"{seconds:.1f} s" + f", {megabytes:,.0f} MB" * (name not in ("solve", "--help"))


def _time_peer(command_name: str, directory: Path) -> str:
    if command_name in _PEER_SCRIPTS:
        label, script = _PEER_SCRIPTS[command_name]
        return f"{label}: {measure_process([sys.executable, '-c', script], directory)[0]:.2f} s"
    if command_name == "forecast" and (peer_command := get_peer_command()):
        return f"LightGBM and CatBoost: {measure_process(peer_command, directory)[0]:.1f} s"
    return ""


def _prepare_export(path: Path) -> None:
    """Tune the project, publish its first week and delete ten airings of it."""
    from daypart.core.project import publishing
    from daypart.core.project.weeks import get_first_full_week
    from daypart.core.schedule.edits.airing_edits import delete_airings
    from daypart.core.services import training
    from daypart.core.services.forecaster_cache import get_forecaster_cache_key
    from daypart.core.workspace import Workspace

    with closing(Workspace(path)) as workspace:
        project = workspace.project
        span = publishing.get_week_span(project, get_first_full_week(project))
        publication = publishing.create_publication(project, span, datetime.now())
        project = publishing.add_publication(project, publication, project.channel.name)
        project = project.replace_plan(delete_airings(project.plan, publication.airings[:100:10]))
        workspace.apply_edit("Publish and edit", project)
        workspace.save_derived(
            get_forecaster_cache_key(project),
            training.compute_input_hash(project),
            training.train_project_forecaster(project),
        )
