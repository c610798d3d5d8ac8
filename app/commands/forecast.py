"""Project the rating of each row of a schedule, with an 80% range."""

# Deferred, so that --help and argument errors do not wait for these imports.
__lazy_modules__ = [
    "daypart.core.forecast.carry_through",
    "daypart.core.forecast.forecaster",
    "daypart.core.importing.canonical_csv",
    "daypart.core.importing.file_layout",
    "daypart.core.importing.reader",
    "daypart.core.services.schedule_forecast",
]

import argparse
import sys
from pathlib import Path

from daypart.app.commands.common_options import (
    add_input_arguments,
    load_project,
    validate_output_path,
)
from daypart.app.commands.export_options import add_verbatim_argument
from daypart.core.exporting.csv_encoding import encode_csv
from daypart.core.forecast.carry_through import ESTIMATE_COMPONENT
from daypart.core.forecast.forecaster import COMPONENT_LABELS
from daypart.core.importing.canonical_csv import format_canonical_table
from daypart.core.importing.file_layout import FileLayout
from daypart.core.importing.reader import read_file
from daypart.core.job import JobContext
from daypart.core.services.schedule_forecast import forecast_schedule
from daypart.core.storage.atomic_write import write_atomically

_FORECAST_COLUMNS = ["projected", "low", "high"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add_argument = parser.add_argument
    add_argument(
        "--schedule", type=Path, required=True, metavar="FILE", help="the airings to project"
    )
    add_argument("--out", type=Path, required=True, metavar="OUT.csv")
    add_argument("--why", action="store_true", help="add the parts that add up to each projection")
    add_verbatim_argument(parser)


def run_command(args: argparse.Namespace, job: JobContext) -> None:
    validate_output_path(args, args.schedule)
    project = load_project(args, job.create_subjob(0, 0.15))
    layout = FileLayout(kind="schedule", every_row=True)
    schedule = read_file(args.schedule, layout=layout, clock=project.channel.clock)
    projection, warnings = forecast_schedule(
        project,
        schedule.table,
        auto_select_channel=not args.channel,
        job=job.create_subjob(0.15, 1),
    )
    share_column = ["share"] if projection["share"].notna().any() else []
    components = [name for name in (*COMPONENT_LABELS, ESTIMATE_COMPONENT) if name in projection]
    forecast_columns = projection[
        _FORECAST_COLUMNS + share_column + components * args.why
    ].reset_index(drop=True)
    if ESTIMATE_COMPONENT in projection:
        # The schedule's own `estimate` column keeps its name.
        forecast_columns = forecast_columns.rename(columns={"estimate": "fuzzy_estimate"})
    input_rows = (
        format_canonical_table(schedule.rows).reset_index(drop=True)
        if schedule.workbook_edits
        else schedule.source_cells
    )
    with write_atomically(args.out) as temporary_path:
        output_rows = input_rows.drop(columns=forecast_columns.columns, errors="ignore").join(
            forecast_columns
        )
        temporary_path.write_bytes(encode_csv(output_rows, args.csv_style, "%.8g"))
    for warning in (
        *(f"{schedule.name}: {remark}" for remark in schedule.format_remarks()),
        *warnings,
    ):
        print(warning, file=sys.stderr)
