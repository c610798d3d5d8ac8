"""The stored result of title matching, and its application to tables."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import pandas as pd

from daypart.core.history.table_schemas import TEXT
from daypart.core.schedule.possible_matches import MatchReason


@dataclass(frozen=True)
class TitleJoins:
    reasons: dict[str, MatchReason] = field(default_factory=dict)
    """The reason for each automatic alias. Every other alias is the user's."""
    episode_titles: dict[str, str] = field(default_factory=dict)
    """The episode title within each spelling that is joined to its series."""
    homonyms: dict[str, tuple[tuple[str, float], ...]] = field(default_factory=dict)
    """For a name that several programmes share, each one's title and minutes, likeliest first."""
    separated: tuple[str, ...] = ()
    """Spellings that the user has excluded from automatic joins."""

    def select_homonym(self, name: str, minutes: float) -> str:
        """Return the programme called `name` whose length is nearest to `minutes`."""
        programmes = self.homonyms[name]
        return (sort_by_length(programmes, minutes) if minutes > 0 else programmes)[0][0]

    def rename_titles(self, renamed: Mapping[str, str]) -> TitleJoins:
        """Follow a merge by the user, whose aliases are then no longer automatic."""
        homonyms = {
            name: tuple((renamed.get(title, title), minutes) for title, minutes in programmes)
            for name, programmes in self.homonyms.items()
        }
        reasons = {name: reason for name, reason in self.reasons.items() if name not in renamed}
        return replace(self, reasons=reasons, homonyms=homonyms)


def sort_by_length(
    programmes: Iterable[tuple[str, float]], minutes: float
) -> tuple[tuple[str, float], ...]:
    """Sort (title, length) pairs by the ratio of their length to `minutes`, nearest first."""
    return tuple(sorted(programmes, key=lambda p: abs(math.log(max(p[1], 1) / max(minutes, 1)))))


def apply_title_joins(
    table: pd.DataFrame, aliases: Mapping[str, str], joins: TitleJoins
) -> pd.DataFrame:
    """Return `table` with each spelling replaced by its title, and episode titles filled in."""
    if "title" not in table or not (aliases or joins.homonyms):
        return table
    spellings = table["title"].astype(TEXT)
    titles = spellings.map(aliases).astype(TEXT).fillna(spellings)
    if joins.homonyms and "minutes" in table:
        is_shared = spellings.isin(joins.homonyms)
        rows = spellings[is_shared], table["minutes"][is_shared]
        titles.loc[is_shared] = pd.array([*map(joins.select_homonym, *rows, strict=True)], TEXT)
    if joins.episode_titles and "episode_title" in table:
        extracted = spellings.map(joins.episode_titles).astype(TEXT).fillna("")
        stated = table["episode_title"]
        table = table.assign(episode_title=stated.where(stated != "", extracted))
    return table.assign(title=titles)
