"""Edits of a project's corrections to its competitors' schedules."""

from collections.abc import Sequence
from dataclasses import replace

from daypart.core.errors import DaypartError
from daypart.core.history.channel_dataset import select_channel_rows
from daypart.core.history.competitor_edits import CompetitorEdit
from daypart.core.project.project import Project
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.clock import MINUTE


def add_competitor_edits(project: Project, edits: Sequence[CompetitorEdit]) -> Project:
    """Append `edits`. Raise `DaypartError` if the ratings already cover the start of one."""
    history = project.history
    for edit in edits:
        starts = select_channel_rows(history, edit.channel)["start"]
        if starts.max() > edit.start - MINUTE:
            raise DaypartError("What has aired cannot be changed.")
    superseded = {replace(edit, scope="this") for edit in edits}
    kept = (edit for edit in project.competitor_edits if edit not in superseded)
    return replace(project, competitor_edits=(*kept, *edits))


def discard_competitor_edits(project: Project, channel: str) -> Project:
    kept = tuple(edit for edit in project.competitor_edits if edit.channel != channel)
    if kept == project.competitor_edits:
        raise DaypartError(f"The schedule of {channel} has not been edited.")
    return replace(project, competitor_edits=kept)


def build_competitor_catalogue(project: Project, channel: str) -> dict[str, Title]:
    """Return the titles that `channel` has aired, each with its usual length."""
    rows = select_channel_rows(project.history, channel)
    lengths = rows.groupby("title")["minutes"].median().dropna()
    return {
        str(name): Title(str(name), round(minutes), source="history")
        for name, minutes in lengths.items()
    }
