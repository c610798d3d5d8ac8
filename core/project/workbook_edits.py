"""Application of edits made to an exported workbook."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

import pandas as pd

from daypart.core.errors import DaypartError
from daypart.core.history.plan_rebase import archive_replaced_edits
from daypart.core.history.table_schemas import build_schedule_table
from daypart.core.project.catalogue_edits import respell_plan
from daypart.core.project.estimate_edits import list_estimates, replace_estimates
from daypart.core.project.import_batch import encode_batch
from daypart.core.project.import_edits import merge_imported_data
from daypart.core.project.project import Project
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.clock import BroadcastClock
from daypart.core.schedule.estimates import AiringEstimate, match_estimates
from daypart.core.schedule.plan import Airing, Plan
from daypart.core.schedule.seasons import name_episodes
from daypart.core.text import format_date


@dataclass(frozen=True)
class ListedEstimate:
    """The Estimate and Projected cells of a List row. An empty cell is NaN.

    An airing that was exported with an estimate has the same figure in both.
    """

    start: datetime
    value: float
    projected: float

    @property
    def is_typed(self) -> bool:
        return not math.isnan(self.value) and not math.isclose(self.value, self.projected)


@dataclass(frozen=True)
class WorkbookEdits:
    channel: str
    clock: BroadcastClock
    weeks: tuple[date, ...]
    airings: tuple[Airing, ...]
    """All airings of `weeks` after editing, in order.

    Those with unchanged titles keep their run keys.
    """
    titles: dict[str, Title]
    edit_count: int
    """Number of airings that differ from the export."""
    renamed_episodes: tuple[Airing, ...] = ()
    """The airings whose episode title was edited."""
    estimates: tuple[ListedEstimate, ...] = ()

    @property
    def table(self) -> pd.DataFrame:
        return build_schedule_table([a for a in self.airings if a.title], self.channel, self.titles)


def apply_workbook_edits(project: Project, workbook_edits: WorkbookEdits) -> Project:
    """Replace the workbook's weeks in the current plan, except days that have already aired.

    Airings that stay in their run are renumbered, so deleting a slot skips no episode. Edits
    in the plan that the workbook overwrites are archived.
    A workbook of another own channel shows that channel.
    """
    if workbook_edits.channel in project.other_channels:
        project = project.switch_channel(workbook_edits.channel)
    plan, channel = project.plan, project.channel
    if not channel.name or (channel.simulated and channel.name != workbook_edits.channel):
        return merge_imported_data(
            project, batches=[encode_batch("schedule", "Edited workbook", workbook_edits.table)]
        )
    if channel.name != workbook_edits.channel:
        raise DaypartError(
            f"This workbook is {workbook_edits.channel}'s, "
            f"and the project schedules {channel.name}."
        )
    last_day = workbook_edits.weeks[-1] + timedelta(6)
    if last_day < plan.first_day:
        raise DaypartError(
            f"This workbook ends on {format_date(last_day)}, "
            "and the ratings show that this has aired."
        )
    plan_start = channel.clock.get_day_span(plan.first_day)[0]
    old_airings = [
        a
        for week in workbook_edits.weeks
        for a in plan.get_airings_between(*workbook_edits.clock.get_day_span(week, 7))
    ]
    ids_by_start = {airing.start: airing.id for airing in old_airings}
    new_airings = [
        _attach_to_plan(airing, plan, ids_by_start.pop(airing.start, 0))
        for airing in workbook_edits.airings
        if airing.start >= plan_start
    ]
    plan = plan.replace_airings(put=new_airings, remove={airing.id for airing in old_airings})
    plan = respell_plan(project, plan)
    unknown = {airing.title for airing in plan.airings} - project.catalogue.keys() - {""}
    if unknown := unknown & workbook_edits.titles.keys():
        added = {name: workbook_edits.titles[name] for name in sorted(unknown)}
        project = project.replace_catalogue({**project.catalogue, **added})
    if workbook_edits.renamed_episodes:
        catalogue = name_episodes(project.catalogue, workbook_edits.renamed_episodes)
        project = project.replace_catalogue(catalogue)
    edited = project.replace_plan(replace(plan, last_day=max(plan.last_day, last_day)))
    archive = archive_replaced_edits(
        project.plan, edited.plan, project.baseline, project.get_edit_archive(project.scenario)
    )
    edited = _apply_listed_estimates(edited, workbook_edits.estimates)
    return edited.replace_edit_archive(project.scenario, archive)


def _apply_listed_estimates(project: Project, cells: Sequence[ListedEstimate]) -> Project:
    """Add the estimates that were typed, and remove those whose exported cell was cleared."""
    channel = project.channel
    airings = [airing for airing in project.plan.airings if airing.listed_title]
    table = build_schedule_table(airings, channel.name, project.catalogue)
    existing = match_estimates(list_estimates(project), table)
    rows = {airing.start: row for row, airing in enumerate(airings)}
    removed, added = [], []
    for cell in cells:
        if (row := rows.get(cell.start)) is None:
            continue
        airing, old = airings[row], existing.get(row)
        if old and (cell.is_typed or math.isnan(cell.value)):
            # The List rounds its figures to two more decimals than the channel's.
            figure = round(old.compute_rating(old.model_rating or 0), channel.decimals + 2)
            if cell.is_typed and math.isclose(figure, cell.value):
                continue
            if cell.is_typed or math.isclose(figure, cell.projected, rel_tol=1e-3):
                removed.append(old)
        if cell.is_typed:
            fields = channel.name, airing.start, airing.minutes, airing.listed_title
            added.append(AiringEstimate(*fields, "rating", cell.value, audience=channel.audience))
    return replace_estimates(project, removed, added) if removed or added else project


def _attach_to_plan(airing: Airing, plan: Plan, airing_id: int) -> Airing:
    """Set the airing's id. If its run is missing or no longer has its series, detach it and keep
    its episode.
    """
    run = plan.runs.get(airing.run)
    if run and airing.title in ("", *run.series, *(episode.title for episode in run.aired)):
        return replace(airing, id=airing_id)
    return replace(airing, id=airing_id, run="", lag=None)
