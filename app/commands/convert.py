"""Write any file that can be imported as CSV in Daypart's own columns."""

# Deferred, so that --help and argument errors do not wait for these imports.
__lazy_modules__ = [
    "daypart.core.importing.canonical_csv",
    "daypart.core.importing.detection.raw_table",
    "daypart.core.importing.file_layout",
    "daypart.core.importing.import_summary",
    "daypart.core.importing.reader",
    "pandas",
]

import argparse
import sys
from dataclasses import fields, replace
from datetime import date
from pathlib import Path
from typing import Any

import pandas as pd

from daypart.app.commands.common_options import add_accept_argument, create_zone_clock, load_layout
from daypart.app.commands.export_options import add_verbatim_argument
from daypart.core.errors import DaypartError
from daypart.core.exporting.csv_encoding import CsvStyle, encode_csv
from daypart.core.importing.canonical_csv import format_canonical_table, select_audience
from daypart.core.importing.detection.raw_table import SkippedRow
from daypart.core.importing.file_layout import ROLE_LABELS, FileLayout
from daypart.core.importing.import_summary import describe_contents
from daypart.core.importing.reader import read_file
from daypart.core.job import JobContext
from daypart.core.storage.atomic_write import write_atomically

_FILE_KINDS = ("history", "schedule", "catalogue", "breaks", "minutes", "viewing", "reviews")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_argument = parser.add_argument
    add_argument("file", type=Path, metavar="FILE", help="xlsx, xls, ods, CSV or XMLTV")
    add_argument("--out", type=Path, required=True, metavar="OUT.csv")
    add_argument(
        "--audience", metavar="NAME", help="write this audience alone; default: all of them"
    )
    add_argument(
        "--breaks", type=Path, metavar="OUT.csv", help="write the ad breaks among the ratings"
    )
    add_argument(
        "--left-out", type=Path, metavar="OUT.csv", help="list every row left out, with why"
    )
    add_argument(
        "--zone", default="", help="turn times with a UTC offset into this zone's clock times"
    )
    add_argument = parser.add_argument_group(
        "how to read it (default: as the file shows)"
    ).add_argument
    add_argument(
        "--layout", type=Path, metavar="FILE", help="a layout saved from the import preview"
    )
    add_argument("--kind", choices=_FILE_KINDS)
    add_argument(
        "--column",
        action="append",
        default=[],
        metavar="HEADING=ROLE",
        help="what a column holds, such as Quote=rating; with no role it is not used",
    )
    add_argument("--sheet", metavar="NAME")
    add_argument(
        "--sheets", choices=("channels", "together"), help="what sheets for the same days are"
    )
    add_argument("--structure", choices=("list", "side_by_side", "grid"))
    add_argument("--header-row", type=int, metavar="N", help="0 if there are no headings")
    add_argument("--date-order", choices=("dmy", "mdy", "ymd"))
    add_argument("--decimal", choices=(".", ","), metavar="MARK", help="a point or a comma")
    add_argument(
        "--dates", choices=("calendar", "broadcast"), help="broadcast: 01:00 is the night after"
    )
    add_argument(
        "--week", type=date.fromisoformat, metavar="YYYY-MM-DD", help="an undated file's first day"
    )
    add_argument(
        "--stray-dates",
        choices=("correct", "skip", "keep"),
        help="what to do with a date that is out of step with the rows around it",
    )
    add_accept_argument(parser)
    add_argument("--channel", metavar="NAME", help="the name of the file's one channel")
    add_argument("--encoding", metavar="NAME", help="such as cp1251")
    add_argument("--break-title", metavar="TITLE", help="what this file calls an ad break")
    add_argument(
        "--whole-titles",
        dest="marks",
        action="store_false",
        default=None,
        help="leave episode numbers and premiere marks in the titles",
    )
    add_verbatim_argument(parser)


def run_command(args: argparse.Namespace, job: JobContext) -> None:
    output_paths = [path.resolve() for path in (args.out, args.breaks, args.left_out) if path]
    if len({args.file.resolve(), *output_paths}) <= len(output_paths):
        raise DaypartError("Each output needs a name of its own, and none may be the input's.")
    clock = create_zone_clock(args.zone) if args.zone else None
    parsed_file = read_file(args.file, layout=_build_layout(args), clock=clock, job=job)
    rows = parsed_file.rows
    if args.audience:
        audience_names = [
            name for name in pd.unique(parsed_file.table.get("audience", pd.Series())) if name
        ]
        if args.audience not in audience_names:
            audience_list = ", ".join(audience_names) or "none"
            raise DaypartError(
                f"{parsed_file.name} has no audience {args.audience}. It has: {audience_list}."
            )
        rows = select_audience(rows, args.audience)
    _write_csv(format_canonical_table(rows), args.out, args.csv_style)
    if args.breaks:
        _write_csv(format_canonical_table(parsed_file.breaks), args.breaks, args.csv_style)
    if args.left_out:
        skipped_rows = pd.DataFrame(parsed_file.skipped_rows, columns=SkippedRow._fields)
        _write_csv(skipped_rows.drop(columns="faulty"), args.left_out, args.csv_style)
    print(
        f"{parsed_file.name}: {describe_contents(parsed_file)}.",
        *parsed_file.format_remarks(),
        sep="\n",
        file=sys.stderr,
    )


def _build_layout(args: argparse.Namespace) -> FileLayout:
    option_values = {field.name: getattr(args, field.name, None) for field in fields(FileLayout)}
    overrides: dict[str, Any] = {
        name: value for name, value in option_values.items() if value is not None
    }
    del overrides["accept"]  # load_layout adds it to the saved layout's.
    layout = replace(load_layout(args), **overrides)
    for assignment in args.column:
        heading, separator, role = assignment.rpartition("=")
        if not separator or (role and role not in ROLE_LABELS):
            raise DaypartError(
                f"--column takes HEADING=ROLE. The roles are: {', '.join(ROLE_LABELS)}."
            )
        layout = layout.assign_role(heading, role)
    return layout


def _write_csv(table: pd.DataFrame, path: Path, csv_style: CsvStyle) -> None:
    with write_atomically(path) as temporary_path:
        temporary_path.write_bytes(encode_csv(table, csv_style))
