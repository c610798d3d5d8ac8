"""Conversion of history rows to airings."""

from collections import defaultdict
from collections.abc import Callable
from datetime import date
from typing import Any

import pandas as pd

from daypart.core.schedule.clock import BroadcastClock
from daypart.core.schedule.plan import Airing


def table_to_airings(table: pd.DataFrame) -> list[Airing]:
    """Convert a history or schedule table to airings, with 1-based row numbers as ids."""
    columns: dict[str, list[Any]] = {
        "start": table["start"].to_numpy("datetime64[m]").tolist(),
        "minutes": [max(round(minutes), 1) for minutes in table["minutes"].tolist()],
        "title": table["title"].tolist(),
        "episode": _list_optional(table["episode"], int),
        "premiere": _list_optional(table["premiere"], bool),
        "season": _list_optional(table["season"], int),
        **dict.fromkeys(("episode_count", "episodes_per_slot"), count_episodes(table).tolist()),
        "episode_title": table["episode_title"].tolist(),
    }
    return [
        Airing(**dict(zip(columns, row, strict=True)), id=airing_id)
        for airing_id, row in enumerate(zip(*columns.values(), strict=True), 1)
    ]


def count_episodes(table: pd.DataFrame) -> pd.Series[int]:
    """Return the number of episodes in each row's slot."""
    return (table["episode_to"] - table["episode"] + 1).fillna(1).clip(lower=1).astype(int)


def _list_optional[Value](
    column: pd.Series[float], convert: Callable[[float], Value]
) -> list[Value | None]:
    return [None if value != value else convert(value) for value in column.tolist()]


def group_by_day(airings: list[Airing], clock: BroadcastClock) -> dict[date, list[Airing]]:
    days = defaultdict(list)
    for airing in airings:
        days[clock.get_broadcast_day(airing.start)].append(airing)
    return dict(days)
