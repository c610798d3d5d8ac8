"""The data from which a channel's models are trained."""

from collections.abc import Hashable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from daypart.core.array_types import IntArray
from daypart.core.history.competitor_edits import CompetitorEdit
from daypart.core.history.table_memoisation import memoise_per_table
from daypart.core.history.table_schemas import coerce_to_schema
from daypart.core.schedule.catalogue import Catalogue
from daypart.core.schedule.channel import Channel


@dataclass(frozen=True, eq=False)
class ChannelDataset:
    channel: Channel
    history: pd.DataFrame
    """Every monitored channel, for one audience, in time order, with lengths filled in."""
    catalogue: Catalogue = field(default_factory=dict)
    listings: pd.DataFrame = field(default_factory=lambda: coerce_to_schema("schedule"))
    """Published schedules, including competitors'."""
    breaks: pd.DataFrame = field(default_factory=lambda: coerce_to_schema("breaks"))
    minutes: pd.DataFrame = field(default_factory=lambda: coerce_to_schema("minutes"))
    """Minute-by-minute ratings."""
    competitor_edits: tuple[CompetitorEdit, ...] = field(default=(), kw_only=True)

    @property
    def own_history(self) -> pd.DataFrame:
        """The rows of `history` for the scheduled channel."""
        return select_channel_rows(self.history, self.channel.name).copy(deep=False)


@memoise_per_table
def select_channel_rows(history: pd.DataFrame, name: str) -> pd.DataFrame:
    """Return the rows of `history` for channel `name`. The frame is cached: do not modify it."""
    return history.take(_index_channels(history).get(name, np.zeros(0, np.intp)))


@memoise_per_table
def _index_channels(history: pd.DataFrame) -> dict[Hashable, IntArray]:
    groups = history.groupby("channel", sort=False).indices
    return {name: np.asarray(rows) for name, rows in groups.items()}
