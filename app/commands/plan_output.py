"""The last step of `plan` and `export`: writing the weeks, and printing the closing remarks."""

import argparse
import sys
from collections.abc import Iterator
from datetime import date
from typing import TYPE_CHECKING

from daypart.core.exporting.export_data import ExportData
from daypart.core.job import JobContext
from daypart.core.planning.proposal import Proposal
from daypart.core.project.project import Project
from daypart.ui.exporting.export_job import export_weeks
from daypart.ui.exporting.formats import get_export_format

if TYPE_CHECKING:
    from daypart.core.forecast.forecaster import Forecaster


def write_plan_output(
    args: argparse.Namespace,
    project: Project,
    forecaster: Forecaster | None,
    week: date,
    job: JobContext,
    proposal: Proposal | None = None,
) -> None:
    """Write `args.weeks` weeks from `week` to `args.out`, and print the remarks to stderr."""
    export_arguments = project, forecaster, week, args.weeks
    export_weeks(
        args.out,
        *export_arguments,
        proposal=proposal,
        csv_style=args.csv_style,
        sheets=args.sheets,
        job=job,
    )
    job.report_progress(1)
    export_data = ExportData(*export_arguments)
    lines = (
        export_data.format_heading(export_data.date_range_text),
        *(_format_proposal(proposal) if proposal else ()),
        *export_data.warnings,
        forecaster and forecaster.history_warning,
        get_export_format(args.out).format_zone_note(export_data.clock.zone),
    )
    print(*filter(None, lines), sep="\n", file=sys.stderr)


def _format_proposal(proposal: Proposal) -> Iterator[str]:
    yield f"{proposal.summary} {proposal.optimality_text}".strip()
    for change in proposal.changes:
        gain = proposal.format_gain_with_range(change.gain, change.error_margin)
        yield f"- {change.start:%Y-%m-%d} {change.description}: {gain}"
        yield f"  {change.reason}"
    yield from proposal.notes
