"""Input options shared by the commands, and loading a project from them."""

# Deferred, so that --help and argument errors do not wait for these imports.
__lazy_modules__ = [
    "daypart.core.importing.file_layout",
    "daypart.core.importing.rating_units",
    "daypart.core.importing.reader",
    "daypart.core.project.baseline",
    "daypart.core.project.catalogue_review",
    "daypart.core.project.channel_edits",
    "daypart.core.project.import_edits",
    "daypart.core.project.project",
    "daypart.core.schedule.channel",
    "daypart.core.schedule.clock",
    "daypart.core.schedule.holidays",
    "daypart.core.schedule.possible_matches",
]

import argparse
import sys
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from zoneinfo import available_timezones

from daypart.core.errors import DaypartError
from daypart.core.importing.file_layout import FileLayout
from daypart.core.importing.rating_units import check_files_share_unit
from daypart.core.importing.reader import read_file
from daypart.core.job import JobContext
from daypart.core.project.baseline import add_inferred_titles, rebuild_baseline
from daypart.core.project.catalogue_review import date_run_counts
from daypart.core.project.channel_edits import choose_audience, get_local_zone, list_audiences
from daypart.core.project.import_edits import merge_imported_data
from daypart.core.project.project import Project
from daypart.core.schedule.channel import Channel, DatedPeriod
from daypart.core.schedule.clock import BroadcastClock
from daypart.core.schedule.holidays import parse_categories, parse_country
from daypart.core.schedule.possible_matches import get_possible_matches


def add_input_arguments(parser: argparse.ArgumentParser) -> None:
    add_argument = parser.add_argument
    add_argument(
        "--history", type=Path, nargs="+", required=True, metavar="FILE", help="past ratings"
    )
    add_argument(
        "--catalogue", type=Path, metavar="FILE", help="titles, with their rights and costs"
    )
    add_argument("--channel", default="", metavar="NAME", help="default: the most watched")
    add_argument("--audience", default="", metavar="NAME", help="default: the first in the ratings")
    add_argument(
        "--layout", type=Path, metavar="FILE", help="a layout saved from the import preview"
    )
    add_argument(
        "--zone", default="", metavar="ZONE", help="such as Europe/Kyiv; default: this computer's"
    )
    add_argument("--country", default="", metavar="CODE", help="such as BE or GB-SCT, for holidays")
    add_argument(
        "--holidays", default="", metavar="KINDS", help="the country's, such as public,school"
    )
    add_argument(
        "--period",
        nargs=3,
        action="append",
        default=[],
        metavar=("NAME", "FIRST", "LAST"),
        help="dated days, such as a school holiday; repeat it for past and future ones",
    )
    add_accept_argument(parser)


def add_accept_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--accept",
        action="append",
        default=[],
        choices=("rows", "days", "timeline", "channels", "duplicates", "units"),
        help="read the files although they fail this check",
    )


def validate_output_path(args: argparse.Namespace, *extra_inputs: Path | None) -> None:
    """Raise `DaypartError` if `--out` is the path of an input file."""
    input_paths = filter(None, (*args.history, args.catalogue, args.layout, *extra_inputs))
    if args.out and args.out.resolve() in {path.resolve() for path in input_paths}:
        raise DaypartError(f"{args.out} is one of the inputs. Give --out another name.")


def _create_channel(args: argparse.Namespace) -> Channel:
    country, region = parse_country(args.country)
    try:
        periods = tuple(
            DatedPeriod(name.strip(), *map(date.fromisoformat, days)) for name, *days in args.period
        )
    except ValueError as error:
        raise DaypartError(f"--period takes a name and two YYYY-MM-DD dates: {error}.") from error
    categories = parse_categories(country, args.holidays)
    return Channel(country=country, region=region, holiday_categories=categories, periods=periods)


def load_project(
    args: argparse.Namespace,
    job: JobContext,
    schedule_paths: Sequence[Path] = (),
    *,
    drafts_plan: bool = False,
) -> Project:
    """Import the files named in `args` into a new in-memory project, as the GUI would.

    Its plan is empty unless `drafts_plan` is true.
    """
    channel = _create_channel(args)
    clock = create_zone_clock(args.zone) if args.zone else BroadcastClock(get_local_zone())
    layout = load_layout(args)
    parsed_files = [
        read_file(path, kind="history", layout=layout, clock=clock, job=job)
        for path in args.history
    ]
    check_files_share_unit([(parsed.name, parsed.table, layout) for parsed in parsed_files])
    accepting_layout = FileLayout(accept=tuple(args.accept))
    parsed_files += [
        read_file(path, kind="schedule", layout=accepting_layout, clock=clock, job=job)
        for path in schedule_paths
    ]
    if args.catalogue:
        parsed_files.append(
            read_file(args.catalogue, kind="catalogue", layout=accepting_layout, job=job)
        )
    for parsed_file in parsed_files:
        for remark in parsed_file.format_remarks():
            print(f"{parsed_file.name}: {remark}", file=sys.stderr)
    project = merge_imported_data(
        Project(channel),
        batches=[batch for parsed_file in parsed_files for batch in parsed_file.encode_batches()],
        titles=[title for parsed_file in parsed_files for title in parsed_file.titles],
        channel_name=args.channel,
        rebuild=rebuild_baseline if drafts_plan else add_inferred_titles,
    )
    for name, row_names in get_possible_matches(project.catalogue).items():
        if project.catalogue[name].source == "history":
            print(
                f"{name} may be the catalogue's {' or '.join(row_names)}, "
                "and is held to its rights. If they are one programme, spell them alike.",
                file=sys.stderr,
            )
    if drafts_plan:
        # With no project to remember a date, a run count refers to the end of the given history.
        dated_titles = date_run_counts(project.catalogue.values(), project.plan.first_day)
        project = replace(project, catalogue={title.name: title for title in dated_titles})
    zoned_clock = replace(project.channel.clock, zone=clock.zone)
    project = replace(project, channel=replace(project.channel, clock=zoned_clock))
    if args.audience:
        if args.audience not in (audience_names := list_audiences(project)):
            audience_list = ", ".join(audience_names) or "none"
            raise DaypartError(
                f"The ratings have no audience {args.audience}. They name: {audience_list}."
            )
        project = choose_audience(project, args.audience)
    return project


def create_zone_clock(zone: str) -> BroadcastClock:

    if zone not in available_timezones():
        raise DaypartError(f"{zone} is not a time zone. Give one such as Europe/Kyiv.")
    return BroadcastClock(zone)


def load_layout(args: argparse.Namespace) -> FileLayout:
    """Return the layout in the `--layout` file, or the default one, with `--accept` added."""
    path = args.layout
    try:
        layout = (
            FileLayout.from_json(path.read_text(encoding="utf-8-sig")) if path else FileLayout()
        )
    except (OSError, UnicodeError) as error:
        raise DaypartError(f"{path} cannot be read as a layout: {error}.") from error
    except DaypartError as error:
        raise DaypartError(f"{path}: {error}") from error
    return replace(layout, accept=(*layout.accept, *args.accept))
