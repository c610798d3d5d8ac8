"""An amendment as text, for the window, the workbook and the PDF."""

from dataclasses import dataclass
from datetime import date, timedelta

from daypart.core.project.publishing import Amendment
from daypart.core.schedule.clock import BroadcastClock
from daypart.core.schedule.episode_labels import format_episode_label
from daypart.core.schedule.plan import Airing
from daypart.core.schedule.publications import AiringChange, Publication
from daypart.core.schedule.timetable import format_weekday
from daypart.core.text import format_count, format_date

AMENDMENT_HEADINGS = (
    "Change",
    *("Was: time", "Was: programme", "Was: episode"),
    *("Now: time", "Now: programme", "Now: episode"),
)


@dataclass(frozen=True)
class AmendmentRow:
    change: AiringChange
    day: date
    """The broadcast day on which it now airs, or was to air if it was removed."""
    cells: tuple[str, ...]
    """One for each of `AMENDMENT_HEADINGS`."""

    def is_new_value(self, column: int) -> bool:
        """Return whether `column` is a Now cell that differs from its Was cell."""
        return column > 3 and self.cells[column] != self.cells[column - 3]


def list_amendment_rows(amendment: Amendment, clock: BroadcastClock) -> list[AmendmentRow]:
    """Return the rows in time order, except that changes of episode alone come last."""
    rows = []
    for change in sorted(amendment.changes, key=_is_renumbering):
        day = clock.get_broadcast_day(change.start)
        was, now = (_format_cells(airing, day, clock) for airing in (change.was, change.now))
        rows.append(AmendmentRow(change, day, (change.description, *was, *now)))
    return rows


def format_renumbering_note(amendment: Amendment) -> str:
    """Return a note on the order of `list_amendment_rows`, or "" if it is the time order."""
    count = sum(map(_is_renumbering, amendment.changes))
    if count in (0, len(amendment.changes)):
        return ""
    return (
        f"The last {count} change only the episode"
        if count > 1
        else "The last changes only the episode"
    )


def format_amendment_status(amendment: Amendment) -> str:
    """Return which version the schedule is and what it changes, or "" if it has no version."""
    changes = f"{format_count(len(amendment.changes), 'change')} since {amendment.previous_text}"
    if publication := amendment.publication:
        return format_version(publication) + f" · {changes}" * bool(amendment.previous)
    return f"Not yet published · {changes}" if amendment.previous else ""


def format_version(publication: Publication) -> str:
    published_at = publication.published_at
    return f"Version {publication.number}, {format_date(published_at.date())} {published_at:%H:%M}"


def format_published_days(publication: Publication, clock: BroadcastClock) -> str:
    first_day, next_day = map(clock.get_broadcast_day, publication.span)
    return f"{format_date(first_day)} – {format_date(next_day - timedelta(1))}"


def describe_published_airing(change: AiringChange, clock: BroadcastClock) -> str:
    """Return a tooltip line on what was published in place of `change.now`."""
    if not change.was:
        return "Added since publishing"
    day = clock.get_broadcast_day(change.start)
    return "Published as: " + " · ".join(filter(None, _format_cells(change.was, day, clock)))


def _is_renumbering(change: AiringChange) -> bool:
    return change.description == "Episode"


def _format_cells(airing: Airing | None, day: date, clock: BroadcastClock) -> tuple[str, str, str]:
    if airing is None:
        return "", "", ""
    own_day = clock.get_broadcast_day(airing.start)
    day_prefix = f"{format_weekday(own_day)} {own_day.day} " * (own_day != day)
    episode = format_episode_label([airing]), airing.episode_title and f"“{airing.episode_title}”"
    return (
        f"{day_prefix}{airing.start:%H:%M}–{airing.end:%H:%M}",
        airing.listed_title,
        " ".join(filter(None, episode)),
    )
