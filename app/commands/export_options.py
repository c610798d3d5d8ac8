"""Output options that commands share: `--week`, `--weeks`, `--out`, `--sheets` and `--verbatim`."""

import argparse
from datetime import date
from pathlib import Path

from daypart.core.errors import DaypartError
from daypart.core.exporting.workbook.sheet_choice import ALL_SHEETS
from daypart.core.schedule.plan import MAX_HORIZON_WEEKS
from daypart.ui.exporting.formats import format_suffix_list, get_export_format

_MIN_YEAR, _MAX_YEAR = 1950, 2099


def add_export_arguments(parser: argparse.ArgumentParser) -> None:
    add_argument = parser.add_argument
    add_argument(
        "--week", metavar="YYYY-MM-DD", help="any day of it; default: the first full week to come"
    )
    add_argument(
        "--weeks",
        type=int,
        default=1,
        metavar="N",
        help=f"how many in a row, up to {MAX_HORIZON_WEEKS}",
    )
    add_argument("--out", type=Path, required=True, metavar="OUT", help=format_suffix_list())
    add_argument(
        "--sheets",
        nargs="+",
        choices=("grid", *ALL_SHEETS),
        default=ALL_SHEETS,
        metavar="SHEET",
        help=f"of a workbook: grid (always written), {', '.join(ALL_SHEETS)}; default: all",
    )
    add_verbatim_argument(parser)


def add_verbatim_argument(parser: argparse.ArgumentParser) -> None:
    """Add `--verbatim`, which sets `csv_style`."""
    parser.add_argument(
        "--verbatim",
        dest="csv_style",
        action="store_const",
        const="verbatim",
        default="escaped",
        help="for programs: in a CSV, put no apostrophe before text such as =1+1",
    )


def validate_export_arguments(args: argparse.Namespace) -> None:
    """Raise `DaypartError` if `--out` or `--weeks` is invalid."""
    get_export_format(args.out)
    if not args.out.parent.is_dir():
        raise DaypartError(f"{args.out} cannot be written: its directory does not exist.")
    if not 1 <= args.weeks <= MAX_HORIZON_WEEKS:
        raise DaypartError(f"--weeks must be from 1 to {MAX_HORIZON_WEEKS}, not {args.weeks}.")


def parse_week(text: str | None, option: str = "--week") -> date | None:
    """Parse the date given for `option`. Return None if it was omitted."""
    if text is None:
        return None
    try:
        day = date.fromisoformat(text)
    except ValueError:
        raise DaypartError(f"{option} must be a date such as 2027-01-11, not {text}.") from None
    if not _MIN_YEAR <= day.year <= _MAX_YEAR:
        raise DaypartError(
            f"{option} must be in a year from {_MIN_YEAR} to {_MAX_YEAR}, not {text}."
        )
    return day
