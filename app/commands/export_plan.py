"""Write weeks of a project's stored plan, without replanning or changing the project."""

__lazy_modules__ = [
    "daypart.app.commands.plan_output",
    "daypart.core.exporting.export_data",
    "daypart.core.project.project",
    "daypart.core.project.publishing",
    "daypart.core.project.scenario_edits",
    "daypart.core.project.weeks",
    "daypart.core.services.forecaster_cache",
    "daypart.core.storage.project_file",
    "daypart.ui.exporting.export_job",
]

import argparse
from pathlib import Path

from daypart.app.commands.export_options import (
    add_export_arguments,
    parse_week,
    validate_export_arguments,
)
from daypart.app.commands.plan_output import write_plan_output
from daypart.core.errors import DaypartError
from daypart.core.exporting.export_data import ExportData
from daypart.core.job import JobContext
from daypart.core.project.project import Project
from daypart.core.project.publishing import find_latest_amendment, get_week_span
from daypart.core.project.scenario_edits import switch_scenario
from daypart.core.project.weeks import get_first_full_week
from daypart.core.services.forecaster_cache import (
    get_forecaster_cache_key,
    load_or_train_forecaster,
)
from daypart.core.storage.project_file import open_project_copy
from daypart.ui.exporting.export_job import export_amendment


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", type=Path, metavar="PROJECT.daypart")
    parser.add_argument("--channel", metavar="NAME", help="default: the one last shown")
    parser.add_argument("--scenario", metavar="NAME", help="default: the one last shown")
    add_export_arguments(parser)
    parser.add_argument(
        "--amendment",
        action="store_true",
        help="write what changed since the weeks were published, as .xlsx or .pdf",
    )


def run_command(args: argparse.Namespace, job: JobContext) -> None:
    week = parse_week(args.week)
    validate_export_arguments(args)
    if args.out.resolve() == args.project.resolve():
        raise DaypartError(f"{args.out} is the project. Give --out another name.")
    with open_project_copy(args.project) as project_file:
        project = _select_plan(project_file.load_project(), args)
        cached_forecaster = project_file.load_derived(get_forecaster_cache_key(project))
    week = week or get_first_full_week(project)
    if args.amendment:
        amendment = find_latest_amendment(project, get_week_span(project, week, args.weeks))
        export_amendment(args.out, amendment, project.channel, job=job)
        return
    # Raises if nothing is scheduled, before the slow training step.
    ExportData(project, None, week, args.weeks)

    forecaster = load_or_train_forecaster(project, cached_forecaster, job=job.create_subjob(0, 0.9))
    write_plan_output(args, project, forecaster, week, job.create_subjob(0.9, 1))


def _select_plan(project: Project, args: argparse.Namespace) -> Project:
    """Return `project` with `--channel` and `--scenario` shown. Raise if either is unknown."""
    if args.channel is not None:
        names = sorted(own.channel.name for own in project.own_channels)
        if args.channel not in names:
            raise DaypartError(
                f"{args.project} has no plan for --channel {args.channel}. "
                f"It schedules {', '.join(names) or 'no channel yet'}."
            )
        project = project.switch_channel(args.channel)
    if args.scenario is None:
        return project
    if args.scenario not in project.scenarios:
        raise DaypartError(
            f"{args.project} has no scenario {args.scenario}. "
            f"It has: {', '.join(project.scenarios)}."
        )
    return switch_scenario(project, args.scenario)
