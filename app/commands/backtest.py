"""Project the last weeks from 1, 4 and 8 weeks ahead, and compare with what they rated."""

# Deferred, so that --help and argument errors do not wait for these imports.
__lazy_modules__ = [
    "daypart.core.forecast.evaluation.metrics",
    "daypart.core.forecast.evaluation.text_report",
    "daypart.core.services.training",
]

import argparse
from pathlib import Path

from daypart.app.commands.common_options import (
    add_input_arguments,
    load_project,
    validate_output_path,
)
from daypart.app.commands.export_options import add_verbatim_argument
from daypart.core.errors import DaypartError
from daypart.core.exporting.csv_encoding import encode_csv
from daypart.core.forecast.evaluation.metrics import DEFAULT_TEST_WEEKS, MAX_TEST_WEEKS
from daypart.core.forecast.evaluation.text_report import format_backtest_report
from daypart.core.job import JobContext
from daypart.core.services.training import backtest_project
from daypart.core.storage.atomic_write import write_atomically


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add_argument = parser.add_argument
    add_argument(
        "--weeks", type=int, metavar="N", help="how many of the last weeks to test; default: 8"
    )
    add_argument("--out", type=Path, metavar="OUT.csv", help="also write every airing's forecasts")
    add_verbatim_argument(parser)


def run_command(args: argparse.Namespace, job: JobContext) -> None:
    week_count = DEFAULT_TEST_WEEKS if args.weeks is None else args.weeks
    if not 1 <= week_count <= MAX_TEST_WEEKS:
        raise DaypartError(f"--weeks is {week_count}, but must be from 1 to {MAX_TEST_WEEKS}.")
    validate_output_path(args)
    project = load_project(args, job.create_subjob(0, 0.05))
    result = backtest_project(project, week_count, job=job.create_subjob(0.05, 1))
    job.report_progress(1)
    if args.out:
        with write_atomically(args.out) as temporary_path:
            rows = result.rows.drop(columns=["error", "shared_error"])
            temporary_path.write_bytes(encode_csv(rows, args.csv_style, "%.8g"))
    print(format_backtest_report(result, project.channel))
