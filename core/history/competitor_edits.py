"""The user's corrections of competitors' schedules, which overlay the listed and usual ones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import numpy as np

from daypart.core.array_types import Columns
from daypart.core.history.table_schemas import TIME
from daypart.core.schedule.clock import MINUTE, Span
from daypart.core.schedule.edits.edit_scope import EditScope
from daypart.core.schedule.edits.placement import trim_airing
from daypart.core.schedule.plan import Airing

AIRED, LISTED, USUAL, EDITED = "aired", "listed", "usual", "edited"
"""The values of a competitor grid's `basis` column."""
_WEEK = timedelta(7)


@dataclass(frozen=True, slots=True)
class CompetitorEdit:
    channel: str
    start: datetime
    minutes: int
    title: str
    """Empty to clear the time."""
    scope: EditScope = "this"
    """The weeks that it covers. In any week but its own, a listing takes precedence."""

    def iterate_starts(self, span: Span) -> Iterator[datetime]:
        """Yield the starts of its occurrences within `span`."""
        start = span[0] + (self.start - span[0]) % _WEEK
        while start < span[1]:
            is_following = self.scope == "following" and start > self.start
            if start == self.start or is_following or self.scope == "all":
                yield start
            start += _WEEK


def apply_competitor_edits(grid: Columns, edits: Sequence[CompetitorEdit], span: Span) -> Columns:
    """Return one channel's `grid` with its `edits` applied in order, within `span`.

    `grid` has the columns start, minutes, title, genre, rating and basis. What has aired is never
    changed.
    """
    starts, lengths = grid["start"].tolist(), grid["minutes"].clip(1).round().astype(int).tolist()
    # Each block is paired with the index of its row, or -1 if an edit made it.
    blocks = [
        (Airing(start, minutes, title), index)
        for index, (start, minutes, title) in enumerate(
            zip(starts, lengths, grid["title"], strict=True)
        )
    ]
    bases = [*grid["basis"], EDITED]
    for edit in edits:
        for start in edit.iterate_starts(span):
            end = start + edit.minutes * MINUTE
            covered = [(a, index) for a, index in blocks if a.start < end and start < a.end]
            protected_bases = {AIRED} if start == edit.start else {AIRED, LISTED}
            if protected_bases.isdisjoint(bases[index] for _, index in covered):
                blocks = [(a, index) for a, index in blocks if a.end <= start or end <= a.start]
                blocks += [
                    (p, index) for a, index in covered for p in trim_airing(a, [(start, end)])
                ]
                blocks += [(Airing(start, edit.minutes, edit.title), -1)] * bool(edit.title)
    indices = [index for _, index in blocks]
    return {
        "start": np.array([airing.start for airing, _ in blocks], TIME),
        "minutes": np.array([airing.minutes for airing, _ in blocks], float),
        "title": np.array([airing.title for airing, _ in blocks], object),
        "genre": np.append(grid["genre"], "")[indices],
        "rating": np.append(grid["rating"], np.nan)[indices],
        "basis": np.array(bases, object)[indices],
    }


def list_block_edits(channel: str, old: Airing | None, new: Airing | None) -> list[CompetitorEdit]:
    """Return the edits that turn the block `old` of `channel` into `new`. None is no block."""
    is_covered = old and new and new.start <= old.start and old.end <= new.end
    blocks = [replace(old, title="")] if old and not is_covered else []
    blocks += [new] if new else []
    return [CompetitorEdit(channel, block.start, block.minutes, block.title) for block in blocks]
