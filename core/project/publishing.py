"""Record weeks of the plan as a numbered version, and find what has changed since."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime

from daypart.core.project.project import Project
from daypart.core.project.weeks import get_first_unaired_day
from daypart.core.schedule.clock import MINUTE, Span
from daypart.core.schedule.plan import Airing
from daypart.core.schedule.publications import (
    AiringChange,
    Publication,
    compare_with_publications,
    list_publications,
    split_by_publication,
)

ALL_TIME: Span = datetime.min, datetime.max


@dataclass(frozen=True)
class Amendment:
    """The differences between a schedule and the publications before it."""

    changes: tuple[AiringChange, ...]
    previous: tuple[Publication, ...]
    """The publications that it is compared with, highest number first."""
    publication: Publication | None = None
    """The publication that made the changes, or None if they are unpublished."""

    @property
    def previous_text(self) -> str:
        """`version 1`, or `versions 1 and 3` if the weeks were last published separately."""
        *numbers, last = map(str, sorted({p.number for p in self.previous}) or [0])
        return f"versions {', '.join(numbers)} and {last}" if numbers else f"version {last}"


def get_week_span(project: Project, week: date, week_count: int = 1) -> Span:
    clock = project.channel.clock
    return clock.get_day_span(clock.get_week_start(week), 7 * week_count)


def find_unpublished_changes(project: Project, span: Span = ALL_TIME) -> Amendment:
    """Compare the current plan with what was last published in `span`. Aired days are ignored."""
    if not project.publications:
        return Amendment((), ())
    span = _clip_to_plan(project, span)
    airings = project.plan.get_airings_between(*span)
    return _build_amendment(project, airings, project.publications.values(), span)


def find_published_changes(
    project: Project, publication: Publication, span: Span = ALL_TIME
) -> Amendment:
    """Compare `publication` with the versions before it, in the part of `span` that it covers."""
    span = max(span[0], publication.start), min(span[1], publication.end)
    earlier = [p for p in project.publications.values() if p.number < publication.number]
    amendment = _build_amendment(project, publication.airings, earlier, span)
    return replace(amendment, publication=publication)


def find_latest_amendment(project: Project, span: Span) -> Amendment:
    """Return the unpublished changes in `span`, or else those that its latest version made."""
    amendment = find_unpublished_changes(project, span)
    if amendment.changes or not amendment.previous:
        return amendment
    return find_published_changes(project, amendment.previous[0], span)


def create_publication(project: Project, span: Span, published_at: datetime) -> Publication:
    """Return the next version of `span`, or its latest one if that covers it and still holds."""
    start, end = span = _clip_to_plan(project, span)
    latest = next(iter(list_publications(project.publications.values(), span)), None)
    is_covered = latest and latest.start <= start and end <= latest.end
    if latest and is_covered and not find_unpublished_changes(project, span).changes:
        return latest
    airings = tuple(a for a in project.plan.get_airings_between(start, end) if a.listed_title)
    return Publication(latest.number + 1 if latest else 1, published_at, start, end, airings)


def add_publication(project: Project, publication: Publication, channel_name: str) -> Project:
    """Record `publication` for the own channel `channel_name`, which need not be the shown one."""

    def add_to_channel(own: Project) -> Project:
        if own.channel.name != channel_name or publication.key in own.publications:
            return own
        return replace(own, publications=own.publications | {publication.key: publication})

    return project.edit_channels(add_to_channel)


def find_weeks_to_republish(project: Project) -> tuple[date, int] | None:
    """Return the first week and the week count of the publications that have since changed."""
    amendment, clock = find_unpublished_changes(project), project.channel.clock
    starts = [airing.start for change in amendment.changes for airing in change.airings]
    outdated = {
        publication.span
        for publication, (start, end) in split_by_publication(amendment.previous, ALL_TIME)
        if any(start <= changed_start < end for changed_start in starts)
    }
    if not outdated:
        return None
    start, end = _clip_to_plan(project, (min(outdated)[0], max(end for _, end in outdated)))
    week = clock.get_week_start(clock.get_broadcast_day(start))
    return week, (clock.get_broadcast_day(end - MINUTE) - week).days // 7 + 1


def _clip_to_plan(project: Project, span: Span) -> Span:
    first_day, clock = get_first_unaired_day(project), project.channel.clock
    start, end = clock.get_day_span(first_day, (project.plan.last_day - first_day).days + 1)
    return max(span[0], start), min(span[1], end)


def _build_amendment(
    project: Project, airings: Sequence[Airing], publications: Collection[Publication], span: Span
) -> Amendment:
    previous = {p.key: p for p, _ in split_by_publication(publications, span)}
    changes = compare_with_publications(airings, publications, span, project.channel.clock)
    return Amendment(tuple(changes), tuple(previous.values()))
