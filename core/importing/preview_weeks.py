"""Sample weeks of a parsed file, for the import preview's small grid."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
import pandas as pd

from daypart.core.history.duration_imputation import impute_durations
from daypart.core.schedule.clock import BroadcastClock
from daypart.core.text import format_date

_MAX_CHANNELS, _MAX_WEEKS = 4, 6
_MAX_BLOCKS_PER_WEEK = 2000


class PreviewBlock(NamedTuple):
    day_index: int
    start_minute: int
    """A broadcast minute, which exceeds 1440 after midnight."""
    end_minute: int
    title: str


@dataclass(frozen=True)
class PreviewWeek:
    label: str
    days: tuple[date, ...]
    blocks: tuple[PreviewBlock, ...]


def build_preview_weeks(
    rows: pd.DataFrame, clock: BroadcastClock, own_channel: str = ""
) -> tuple[PreviewWeek, ...]:
    """Return the first weeks and the last week of each of the first channels in `rows`.

    `own_channel` comes first. A channel's weeks start on its first broadcast day that is more than
    a few night hours, so that its first page is full.
    """
    weeks = []
    rows = rows[["channel", "start", "minutes", "title"]]
    channel_codes, channels = pd.factorize(rows["channel"])
    ordered = sorted(enumerate(channels), key=lambda item: item[1] != own_channel)
    for code, channel in ordered[:_MAX_CHANNELS]:
        indices = np.flatnonzero(channel_codes == code)
        days = clock.get_broadcast_days(rows["start"].take(indices))
        distinct_days, counts = np.unique(days, return_counts=True)
        origin = distinct_days[int(3 * counts[0] < np.median(counts))]
        week_indices = (days - origin).astype(np.int64) // 7
        distinct = np.unique(week_indices[week_indices >= 0]).tolist()
        for week_index in dict.fromkeys(distinct[: _MAX_WEEKS - 1] + distinct[-1:]):
            first_day = origin.item() + timedelta(weeks=week_index)
            label = " · ".join(filter(None, [channel, f"from {format_date(first_day)}"]))
            blocks = _build_blocks(rows.take(indices[week_indices == week_index]), first_day, clock)
            weeks.append(
                PreviewWeek(label, tuple(first_day + timedelta(n) for n in range(7)), blocks)
            )
    return tuple(weeks)


def _build_blocks(
    airings: pd.DataFrame, first_day: date, clock: BroadcastClock
) -> tuple[PreviewBlock, ...]:
    airings = airings.drop_duplicates(["start", "title"]).sort_values("start", ignore_index=True)
    airings = impute_durations(airings.head(_MAX_BLOCKS_PER_WEEK))
    days = clock.get_broadcast_days(airings["start"])
    day_indices = (days - np.datetime64(first_day)).astype(np.int64)
    starts = clock.get_broadcast_minutes(airings["start"])
    ends = np.minimum(starts + airings["minutes"].to_numpy(np.int64), clock.day_start + 1440)
    columns = day_indices.tolist(), starts.tolist(), ends.tolist(), airings["title"].tolist()
    return tuple(PreviewBlock(*values) for values in zip(*columns, strict=True))
