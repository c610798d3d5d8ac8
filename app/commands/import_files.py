"""Add files to a project, using the layouts that it remembers. One invalid file cancels all."""

__lazy_modules__ = [
    "daypart.core.importing.apply_import",
    "daypart.core.importing.file_layout",
    "daypart.core.importing.preview",
    "daypart.core.project.channel_edits",
    "daypart.core.project.project",
    "daypart.core.storage.project_file",
    "daypart.core.view_models.import_changes",
    "daypart.core.workspace",
]

import argparse
import sys
from contextlib import closing
from datetime import date
from pathlib import Path

from daypart.app.commands.common_options import add_accept_argument, load_layout
from daypart.core.errors import DaypartError
from daypart.core.importing.apply_import import apply_import, review_catalogues
from daypart.core.importing.file_layout import AmbiguousLayoutError
from daypart.core.importing.preview import ImportPreview, preview_file
from daypart.core.job import JobContext
from daypart.core.project.channel_edits import list_audiences
from daypart.core.project.project import Project
from daypart.core.storage.project_file import PROJECT_SUFFIX, create_project_file
from daypart.core.view_models.import_changes import ImportChange, list_import_changes
from daypart.core.workspace import Workspace


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_argument = parser.add_argument
    add_argument("project", type=Path, metavar="PROJECT.daypart")
    add_argument("files", type=Path, nargs="+", metavar="FILE", help="xlsx, xls, ods, CSV or XMLTV")
    add_argument("--create", action="store_true", help="create the project if it does not exist")
    add_argument(
        "--layout", type=Path, metavar="FILE", help="a saved layout; default: the remembered one"
    )
    add_argument(
        "--channel",
        default="",
        metavar="NAME",
        help="the channel to schedule, with the first ratings; default: the most watched",
    )
    add_argument("--audience", default="", metavar="NAME", help="set the target audience")
    add_argument(
        "--unlisted",
        choices=("hold", "keep"),
        help="for licensed titles that a new catalogue lacks",
    )
    add_argument(
        "--counted-from",
        type=date.fromisoformat,
        metavar="DATE",
        help="the day that a catalogue's run counts refer to; default: each licence's start",
    )
    add_accept_argument(parser)


def run_command(args: argparse.Namespace, job: JobContext) -> None:
    changes: list[ImportChange] = []
    if args.project.exists():
        with closing(Workspace(args.project)) as workspace:
            project, previews = _import_files(workspace.project, args, job)
            if project == workspace.project:
                outcome = "already holds this data. Nothing was added"
            else:
                workspace.create_backup("before import")
                changes = list_import_changes(workspace.project, project)
                workspace.apply_edit("Import", project)
                outcome = "was updated"
    elif not args.create:
        raise DaypartError(f"{args.project} does not exist. Use --create to start a new project.")
    elif args.project.suffix != PROJECT_SUFFIX:
        raise DaypartError(f"{args.project}: a project's name must end in {PROJECT_SUFFIX}.")
    else:
        project, previews = _import_files(Project(), args, job)
        create_project_file(args.project, project)
        outcome = "was created"
    job.report_progress(1)
    for preview in previews:
        _print_summary(preview)
    for change in changes:
        print(change.text, file=sys.stderr)
    print(f"{args.project} {outcome}.", file=sys.stderr)


def _import_files(
    project: Project, args: argparse.Namespace, job: JobContext
) -> tuple[Project, list[ImportPreview]]:
    """Return `project` with `args.files` imported, and the preview of each file."""
    previews = _preview_files(project, args, job.create_subjob(0, 0.8))
    review = review_catalogues(project, previews)
    if review.unlisted and not args.unlisted:
        raise DaypartError(
            f"{review.unlisted_text} Use --unlisted hold to stop them being planned, "
            "or --unlisted keep if the file only adds titles."
        )
    if review.deducted_titles and not args.counted_from:
        print(f"{review.deduction_text} --counted-from gives the date.", file=sys.stderr)
    if review.overruled_titles:
        print(review.overruled_text, file=sys.stderr)
    updated = apply_import(
        project,
        previews,
        channel=args.channel,
        audience=args.audience,
        hold_unlisted=args.unlisted == "hold",
        counted_from=args.counted_from,
        job=job.create_subjob(0.8, 1),
    )
    if project.channel.simulated and not updated.channel.simulated:
        raise DaypartError(
            f"{args.project} is the simulated demo, which cannot hold real data. "
            "Name a new project, with --create."
        )
    if args.channel not in ("", updated.channel.name):
        raise DaypartError(
            f"--channel {args.channel} applies only to a project's first ratings or schedule. "
            f"{args.project} schedules {updated.channel.name or 'no channel yet'}."
        )
    if args.audience and args.audience not in (audience_names := list_audiences(updated)):
        raise DaypartError(
            f"The ratings have no audience {args.audience}. "
            f"They name: {', '.join(audience_names) or 'none'}."
        )
    return updated, previews


def _preview_files(
    project: Project, args: argparse.Namespace, job: JobContext
) -> list[ImportPreview]:
    """Parse `args.files`. Raise `DaypartError` for the first one that cannot be imported."""
    layout = load_layout(args) if args.layout or args.accept else None
    previews = []
    for index, path in enumerate(args.files):
        subjob = job.create_subjob(index / len(args.files), (index + 1) / len(args.files))
        preview = preview_file(path, project, layout, job=subjob)
        if preview.ambiguous_setting:
            raise AmbiguousLayoutError(
                preview.error_message, preview.ambiguous_setting, preview.choices
            )
        if preview.error_message:
            raise DaypartError(preview.error_message)
        previews.append(preview)
    return previews


def _print_summary(preview: ImportPreview) -> None:
    lines = [f"{preview.contents}.", preview.effect]
    if preview.uses_saved_layout:
        lines.append("The remembered layout was used.")
    if preview.payload:
        lines += preview.payload.log.remarks
    for line in filter(None, lines):
        print(f"{preview.path.name}: {line}", file=sys.stderr)
