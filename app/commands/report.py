"""Write a one-page report of an aired week, or of one day's overnights."""

import argparse
from pathlib import Path

from daypart.app.commands.common_options import (
    add_input_arguments,
    load_project,
    validate_output_path,
)
from daypart.app.commands.export_options import add_verbatim_argument, parse_week
from daypart.core.job import JobContext
from daypart.ui.exporting.report_job import validate_report_path, write_report

_LATEST = "latest"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    period_group = parser.add_mutually_exclusive_group()
    period_group.add_argument(
        "--week", metavar="YYYY-MM-DD", help="any day of it; default: the latest rated week"
    )
    period_group.add_argument(
        "--day",
        nargs="?",
        const=_LATEST,
        metavar="YYYY-MM-DD",
        help="report on one day instead; with no date, the latest",
    )
    parser.add_argument(
        "--out", type=Path, required=True, metavar="OUT", help=".xlsx, .pdf or .csv"
    )
    add_verbatim_argument(parser)


def run_command(args: argparse.Namespace, job: JobContext) -> None:
    validate_report_path(args.out)
    validate_output_path(args)
    is_weekly = args.day is None
    if is_weekly:
        day = parse_week(args.week)
    else:
        day = None if args.day == _LATEST else parse_week(args.day, "--day")
    project = load_project(args, job.create_subjob(0, 0.9))
    write_report(args.out, project, day, is_weekly, csv_style=args.csv_style, job=job)
