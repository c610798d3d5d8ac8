"""The `daypart` command."""

import argparse
import atexit
import gc
import importlib
import io
import multiprocessing
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from daypart.core.errors import DaypartError
from daypart.core.job import SILENT_JOB, JobContext, Progress
from daypart.core.worker_process import block_sklearn_import

_COLLECTION_THRESHOLD = 200_000


class Command(NamedTuple):
    module_name: str
    """A module of `daypart.app.commands`, imported only when the command runs."""
    summary: str


COMMANDS = {
    "convert": Command("convert", "write any importable file in Daypart's own columns"),
    "import": Command("import_files", "add files to a project"),
    "export": Command("export_plan", "write a project's stored plan"),
    "forecast": Command("forecast", "project the ratings of a schedule"),
    "report": Command("report", "write a one-page report of an aired week or day"),
    "backtest": Command("backtest", "measure the projection on past weeks"),
    "plan": Command("plan", "propose coming weeks and export them"),
    "solve": Command("solve", "solve systems of fuzzy relational equations"),
}


def main(argv: Sequence[str] | None = None) -> int:
    multiprocessing.freeze_support()
    # On Windows a pipe may default to a code page that cannot encode the titles.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    arguments = list(sys.argv[1:] if argv is None else argv)
    try:
        if getattr(sys, "frozen", False):
            from daypart.app.bundled_kernels import install_bundled_kernels

            install_bundled_kernels()
        if arguments and arguments[0] in COMMANDS:
            _run_command(arguments[0], arguments[1:])
            return 0
        return _run_gui(arguments)
    except DaypartError as error:
        print(f"daypart: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _run_command(name: str, arguments: list[str]) -> None:
    block_sklearn_import()
    # A command creates many long-lived objects and few cycles, so frequent collections find little.
    gc.set_threshold(_COLLECTION_THRESHOLD)
    # The final collection would only delay the exit.
    atexit.register(gc.freeze)
    command = importlib.import_module(f"daypart.app.commands.{COMMANDS[name].module_name}")
    parser = argparse.ArgumentParser(prog=f"daypart {name}", description=command.__doc__)
    command.add_arguments(parser)
    args = parser.parse_args(arguments)
    from daypart.app.commands.layout_options import format_question
    from daypart.core.importing.file_layout import AmbiguousLayoutError

    try:
        with _open_progress_bar() as job:
            command.run_command(args, job)
    except AmbiguousLayoutError as error:
        has_option = name == "convert" or error.setting == "accept"
        raise DaypartError(format_question(error, has_layout_options=has_option)) from None


def _run_gui(arguments: list[str]) -> int:
    command_list = "\n".join(f"  {name:10}{command.summary}" for name, command in COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog="daypart",
        usage="daypart [PROJECT.daypart]\n       daypart COMMAND [--help] ...",
        description="Open the window on a project, the last one used, or the demo channel.",
        epilog=f"commands:\n{command_list}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("project", nargs="?", type=Path, metavar="PROJECT.daypart")
    parser.add_argument("--version", action="version", version=version("daypart"))
    project = parser.parse_args(arguments).project
    if project and not project.is_file():
        raise DaypartError(f"{project} is neither a project file nor a command; see --help.")
    from daypart.app.gui import run_gui

    return run_gui(project)


@contextmanager
def _open_progress_bar() -> Iterator[JobContext]:
    if not (sys.stderr and sys.stderr.isatty()):
        yield SILENT_JOB
        return
    from tqdm import tqdm

    with tqdm(total=1.0, leave=False, bar_format="{percentage:3.0f}% {bar:24} {desc}") as bar:

        def update_bar(progress: Progress) -> None:
            bar.set_description_str(progress.text, refresh=False)
            bar.update(progress.fraction - bar.n)
            if progress.fraction >= 1:
                bar.clear()

        yield JobContext(update_bar)
