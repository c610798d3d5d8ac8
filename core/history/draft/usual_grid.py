"""A competitor's usual grid, drafted in the same way as an own channel's."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import lru_cache

import pandas as pd

from daypart.core.history.draft.regular_week import RegularWeek
from daypart.core.schedule.channel import STEP_CHOICES, Channel
from daypart.core.schedule.clock import BroadcastClock
from daypart.core.schedule.plan import HORIZON_WEEKS
from daypart.core.schedule.strands import ANY_KIND, FILM_KIND

_LOOKBACK = pd.Timedelta(weeks=60)
"""Enough for the same weeks of last year."""
_DRAFTED_DAYS = 7 * (HORIZON_WEEKS + 3)
"""Drafts cover a multiple of this, so that all the weeks of a plan share one."""
_INPUT_COLUMNS = ["start", "minutes", "title", "genre", "season", "episode", "episode_to", "rating"]
_MAX_CACHED_GRIDS = 32


@dataclass(frozen=True)
class _HashedHistory:
    digest: int
    rows: pd.DataFrame = field(compare=False)


def get_last_drafted_day(last_aired_day: date, day: date) -> date:
    """Return the `last_day` for a draft that includes `day`."""
    draft_count = max((day - last_aired_day).days, 0) // _DRAFTED_DAYS + 1
    return last_aired_day + timedelta(draft_count * _DRAFTED_DAYS)


def draft_usual_grid(history: pd.DataFrame, clock: BroadcastClock, last_day: date) -> pd.DataFrame:
    """Return start, minutes, title and genre for the days after `history`, to `last_day`.

    `history` is one channel's, non-empty and in time order. Cached: do not modify the result.
    """
    rows = history[history["start"] > history["start"].iloc[-1] - _LOOKBACK]
    digest = int(pd.util.hash_pandas_object(rows[_INPUT_COLUMNS], index=False).sum())
    return _draft_grid(_HashedHistory(digest, rows), clock, last_day)


@lru_cache(_MAX_CACHED_GRIDS)
def _draft_grid(history: _HashedHistory, clock: BroadcastClock, last_day: date) -> pd.DataFrame:
    rows = history.rows
    plan = RegularWeek(rows, Channel(clock=clock, step=STEP_CHOICES[0]), {}, {}).draft_plan(
        last_day
    )
    has_genre = rows[rows["genre"] != ""]
    genres = dict(zip(has_genre["title"], has_genre["genre"], strict=True))
    records = []
    for airing in plan.airings:
        if airing.strand:
            kind = plan.strands[airing.strand].kind
            title, genre = airing.label, "" if kind in (ANY_KIND, FILM_KIND) else kind
        else:
            title = plan.runs[airing.run].series[0] if airing.run else airing.title
            genre = genres.get(title, "")
        records.append((airing.start, airing.minutes, title, genre))
    grid = pd.DataFrame(records, columns=["start", "minutes", "title", "genre"])
    return grid.astype({"start": rows["start"].dtype})
