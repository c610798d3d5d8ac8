"""The airings that use licences outside the shown plan: the history and other channels' plans."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from daypart.core.history.airings import count_episodes
from daypart.core.project.channel_schedule import ChannelSchedule
from daypart.core.schedule.channel import Channel
from daypart.core.schedule.clock import BroadcastClock
from daypart.core.schedule.licence_ledger import Transmission, create_transmission
from daypart.core.schedule.plan import Airing


class PastTransmissions:
    """The own channels' rows of a history table, converted for each title on first use."""

    def __init__(self, history: pd.DataFrame, clocks: Mapping[str, BroadcastClock]) -> None:
        """`clocks` has the clock of each own channel, by name."""
        rows = history[history["channel"].isin(list(clocks))]
        # An airing has a row for each audience.
        self._rows = rows.drop_duplicates(["start", "channel"])
        self._clocks = clocks
        self._by_title: dict[str, list[Transmission]] = {}
        self.row_indices = self._rows.groupby("title").indices

    def list_transmissions(self, name: str) -> list[Transmission]:
        if name not in self._by_title:
            indices = self.row_indices.get(name, [])
            rows = zip(*(column[indices].tolist() for column in self._columns), strict=True)
            self._by_title[name] = [
                Transmission(
                    start,
                    round(minutes) if minutes == minutes else 0,
                    channel,
                    self._clocks[channel].get_broadcast_day(start),
                    int(season) if season == season else None,
                    int(episode) if episode == episode else None,
                    episode_count=episode_count,
                )
                for start, minutes, channel, season, episode, episode_count in rows
            ]
        return self._by_title[name]

    @cached_property
    def _columns(self) -> list[np.ndarray]:
        rows = self._rows
        columns = [rows[name] for name in ("minutes", "channel", "season", "episode")]
        starts = rows["start"].to_numpy("datetime64[s]")
        return [starts, *map(np.asarray, (*columns, count_episodes(rows)))]


class OutsideTransmissions(Mapping[str, Sequence[Transmission]]):
    """By title, the `past` airings, and those in the current scenario of `other_channels`."""

    def __init__(self, past: PastTransmissions, other_channels: Sequence[ChannelSchedule]) -> None:
        self._past = past
        self._planned: dict[str, list[tuple[Airing, Channel]]] = defaultdict(list)
        for other in other_channels:
            for airing in other.plan.airings:
                self._planned[airing.title].append((airing, other.channel))

    def __getitem__(self, name: str) -> list[Transmission]:
        if name not in self._past.row_indices and name not in self._planned:
            raise KeyError(name)
        return self._past.list_transmissions(name) + [
            create_transmission(airing, channel)._replace(airing_id=None)
            for airing, channel in self._planned.get(name, ())
        ]

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys([*map(str, self._past.row_indices), *self._planned]))

    def __bool__(self) -> bool:
        return bool(self._past.row_indices or self._planned)

    def __len__(self) -> int:
        return sum(1 for _ in self)
