"""Carry the ratings history into coming weeks, improve them within the rules, and export them."""

import argparse
import re
from dataclasses import replace
from pathlib import Path

from daypart.app.commands.common_options import (
    add_input_arguments,
    load_project,
    validate_output_path,
)
from daypart.app.commands.export_options import (
    add_export_arguments,
    parse_week,
    validate_export_arguments,
)
from daypart.core.errors import DaypartError
from daypart.core.job import JobContext
from daypart.core.schedule.channel import STEP_CHOICES
from daypart.core.schedule.clock import MINUTES_PER_DAY
from daypart.core.schedule.rules import TimeWindow


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add_export_arguments(parser)
    add_argument = parser.add_argument
    add_argument("--schedule", type=Path, metavar="FILE", help="the forward schedule to start from")
    add_argument(
        "--day", metavar="07:00-24:00", help="the hours to plan and export; default: all measured"
    )
    add_argument(
        "--step", type=int, metavar="MINUTES", help="when programmes may start; default: inferred"
    )
    add_argument("--max-change", type=float, metavar="PERCENT", help="of the airtime; default: 10")
    add_argument(
        "--free-slots",
        action="store_true",
        help="let slots take another kind of programme, as --max-change 100 does",
    )
    add_argument(
        "--allow-reruns",
        action="store_true",
        help="let titles in the history air again, except news and events",
    )


def run_command(args: argparse.Namespace, job: JobContext) -> None:
    week, time_window = parse_week(args.week), _parse_time_window(args.day)
    _validate_arguments(args)

    from daypart.app.commands.plan_output import write_plan_output
    from daypart.core.forecast.training import train_forecaster
    from daypart.core.project.horizon_edits import extend_horizon
    from daypart.core.project.licence_edits import allow_reruns
    from daypart.core.project.weeks import get_first_full_week
    from daypart.core.services import planning_hours
    from daypart.core.services.planning import (
        PlanningRequest,
        build_requested_problem,
        create_proposal,
    )
    from daypart.core.services.proposal_review import ProposalReview

    project = load_project(
        args, job.create_subjob(0, 0.1), [args.schedule] if args.schedule else [], drafts_plan=True
    )
    if args.allow_reruns:
        project = allow_reruns(project)
    project = extend_horizon(project, week or get_first_full_week(project), args.weeks)
    project = planning_hours.apply_step_and_hours(project, args.step, time_window)
    week = week or get_first_full_week(project)
    request = PlanningRequest(
        week,
        args.weeks,
        replace(
            planning_hours.build_hours_scope(project, time_window), frees_kinds=args.free_slots
        ),
        None,
        args.max_change,
    )
    # Raises for an unplannable week, before the slow training step.
    build_requested_problem(project, request)
    forecaster = train_forecaster(
        project.dataset, project.expert_settings, job=job.create_subjob(0.1, 0.6)
    )
    proposal = create_proposal(project, forecaster, request, job=job.create_subjob(0.6, 0.9))
    project = project.replace_plan(
        ProposalReview(project, proposal).build_plan(range(len(proposal.changes)))
    )
    project = planning_hours.restrict_to_hours(project, time_window)
    write_plan_output(args, project, forecaster, week, job.create_subjob(0.9, 1), proposal)


def _validate_arguments(args: argparse.Namespace) -> None:
    validate_export_arguments(args)
    validate_output_path(args, args.schedule)
    if args.step is not None and args.step not in STEP_CHOICES:
        raise DaypartError(
            f"--step must be one of {', '.join(map(str, STEP_CHOICES))}, not {args.step}."
        )
    if args.max_change is not None and not 0 <= args.max_change <= 100:
        raise DaypartError(f"--max-change must be from 0 to 100, not {args.max_change:g}.")


def _parse_time_window(text: str | None) -> TimeWindow | None:
    if text is None:
        return None
    time_pattern = r"([0-3]?\d):([0-5]\d)"
    if not (match := re.fullmatch(rf"{time_pattern}\s*[-–]\s*{time_pattern}", text)):
        raise DaypartError(f"--day must be hours such as 07:00-24:00, not {text}.")
    start, end = (int(match[n]) * 60 + int(match[n + 1]) for n in (1, 3))
    if start == end or end - start > MINUTES_PER_DAY:
        raise DaypartError(f"--day must last from a minute to 24 hours, not {text}.")
    return TimeWindow(start % MINUTES_PER_DAY, end % MINUTES_PER_DAY)
