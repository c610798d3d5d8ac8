"""Catalogue entries: titles with their metadata and rights."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from daypart.core.schedule.licences import UNRESTRICTED, Licence
from daypart.core.schedule.plan import SPECIALS_SEASON, EpisodePosition

TitleSource = Literal["history", "catalogue", "candidate"]


class Season(NamedTuple):
    number: int
    episodes: int | None = None
    """The last episode's number, where it is known."""


class EpisodeTitle(NamedTuple):
    season: int | None
    episode: int
    name: str


class StatedEpisode(NamedTuple):
    """A next episode that was given, not inferred. It applies until the series airs again."""

    season: int | None
    episode: int
    as_of: datetime | None = None
    """The end of the history when it was stated; None until there is a history."""


@dataclass(frozen=True, slots=True)
class Title:
    name: str
    minutes: int
    """Running time without breaks. A slot may be longer."""
    genre: str = ""
    score: float | None = None
    """0 to 10, from IMDb or the user. Used as a prior: measured ratings override it."""
    episodes: int | None = None
    """The last episode's number, where it is known."""
    next_episode: int | None = None
    licences: tuple[Licence, ...] = ()
    """With none, a title whose source is `catalogue` is unrestricted."""
    year: int | None = None
    country: str = ""
    cast: str = ""
    director: str = ""
    description: str = ""
    tags: str = ""
    """Comma-separated genres or keywords. `country`, `cast` and `director` use the same format."""
    certificate: str = ""
    """The age rating."""
    popularity: float | None = None
    """A count that is known once a title is released: votes, admissions or viewers."""
    source: TitleSource = "catalogue"
    """`catalogue`: licensed.

    `history`: found in the ratings, with no rights. `candidate`: on offer.
    """
    continuing: bool = False
    """A series with no end by design, such as a soap."""
    allows_reruns: bool = False
    """Whether it may air again on the strength of its history, and restart once finished."""
    typed_fields: tuple[str, ...] = ()
    """Names of the fields that the user set, which an import does not overwrite."""
    season: int | None = None
    """The current season, which `episodes` and `next_episode` refer to."""
    other_seasons: tuple[Season, ...] = ()
    usual_season_length: int | None = None
    """Inferred for a series whose seasons air back to back. Used while `episodes` is unknown."""
    aired_episodes: tuple[EpisodePosition, ...] = ()
    """The highest episode of each season in the history."""
    stated_episode: StatedEpisode | None = None
    episode_titles: tuple[EpisodeTitle, ...] = ()

    def get_episode_count(self, season: int | None) -> int | None:
        """Return the last episode's number in `season`. None means the current season."""
        if season == SPECIALS_SEASON:
            return None
        is_current = season is None or self.season in (None, season)
        count = self.episodes if is_current else dict(self.other_seasons).get(season or 0)
        return count or (None if self.episodes or self.continuing else self.usual_season_length)

    distinct_from: tuple[str, ...] = ()
    """Keys of the similar titles that the user has said are other programmes."""

    @property
    def is_licensed(self) -> bool:
        """Whether the planner may propose it, within its `terms`."""
        return self.source == "catalogue" or (self.source == "history" and self.allows_reruns)

    @property
    def terms(self) -> tuple[Licence, ...]:
        """Its licences, or one with no limits if it has none."""
        return self.licences or (UNRESTRICTED,)

    @property
    def hold(self) -> str:
        """Why one of its licences is on hold, or ""."""
        return next((licence.hold for licence in self.licences if licence.hold), "")

    @property
    def has_run_limit(self) -> bool:
        return any(licence.runs is not None for licence in self.licences)

    @property
    def has_hours_limit(self) -> bool:
        return any(licence.hours != UNRESTRICTED.hours for licence in self.licences)

    @property
    def cost(self) -> float | None:
        """The cost of an airing under its most expensive licence."""
        return max((lic.cost for lic in self.licences if lic.cost is not None), default=None)

    @property
    def is_numbered(self) -> bool:
        """Whether its airings carry episode numbers."""
        if self.next_episode is not None or self.other_seasons:
            return True
        return self.season is not None if self.episodes is None else self.episodes > 1

    @property
    def has_unknown_length(self) -> bool:
        """Whether it is a finite series whose episode count is unknown."""
        return self.is_numbered and not self.episodes and not self.continuing


Catalogue = Mapping[str, Title]
"""Titles by name."""
