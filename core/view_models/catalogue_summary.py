"""Catalogue statistics, filters and search: each title's remaining rights and use in the plan."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from daypart.core.history.channel_dataset import select_channel_rows
from daypart.core.history.table_memoisation import memoise_per_table
from daypart.core.project.project import Project
from daypart.core.schedule.catalogue import Catalogue, Title
from daypart.core.schedule.clock import BroadcastClock
from daypart.core.schedule.episode_numbering import get_next_episode
from daypart.core.schedule.genre_colours import list_genres
from daypart.core.schedule.licence_ledger import LicenceBalance
from daypart.core.schedule.plan import Airing
from daypart.core.schedule.possible_matches import get_possible_matches
from daypart.core.schedule.seasons import is_finale
from daypart.core.text import format_count, normalise_text

DEFAULT_GENRES = ("News", "Series", "Entertainment", "Film", "Sport", "Factual", "Children")


class TitleHistory(NamedTuple):
    """Summary of a title's past airings on this channel."""

    airing_count: int
    mean_rating: float
    last_aired: date


@dataclass(frozen=True, eq=False)
class CatalogueSummary:
    """Per-title counts at the start of the plan. Each property is computed on first access."""

    project: Project

    @cached_property
    def title_histories(self) -> dict[str, TitleHistory]:
        channel = self.project.channel
        rows = select_channel_rows(self.project.history, channel.name)
        return _summarise_titles(rows, channel.clock)

    @cached_property
    def aired_on(self) -> dict[str, str]:
        """By title, the comma-separated names of the own channels that have aired it."""
        history, channel_names = self.project.rated_airings, dict[str, str]()
        for channel_name in sorted(own.channel.name for own in self.project.own_channels):
            for name in history["title"][history["channel"] == channel_name].unique().tolist():
                earlier = channel_names.get(name)
                channel_names[name] = f"{earlier}, {channel_name}" if earlier else channel_name
        return channel_names

    @cached_property
    def planned_counts(self) -> Counter[str]:
        """Airing count per title over the whole plan."""
        return Counter(airing.title for airing in self.project.plan.airings)

    @cached_property
    def next_airings(self) -> dict[str, date]:
        day = self.project.channel.clock.get_broadcast_day
        return {a.title: day(a.start) for a in reversed(self.project.plan.airings)}

    @cached_property
    def finales(self) -> dict[str, date]:
        """The day on which each series ends its current season, within the plan."""
        catalogue, day = self.project.catalogue, self.project.channel.clock.get_broadcast_day
        return {
            airing.title: day(airing.start)
            for airing in reversed(self.project.plan.airings)
            if airing.lag is None
            and (title := catalogue.get(airing.title))
            and title.is_numbered
            and airing.season in (None, title.season)
            and is_finale(airing, catalogue)
        }

    def get_next_episode(self, title: Title) -> int:
        """Return the next episode of the title's current season."""
        return get_next_episode(self.project.plan, title, title.season)

    def count_episodes_left(self, title: Title) -> int | None:
        if not title.episodes or not title.is_numbered:
            return None
        return max(title.episodes - self.get_next_episode(title) + 1, 0)

    def count_runs_left(self, title: Title) -> int | None:
        """Return the runs that no past or planned airing uses, or None if there is no limit."""
        if not title.has_run_limit:
            return None
        counts = [balance.runs_left for balance in self._list_current_balances(title)]
        return None if None in counts else sum(filter(None, counts))

    @staticmethod
    def get_expiry(title: Title) -> date | None:
        """Return the last day of the title's last licence, or None if one has no end."""
        last_day = max(licence.available_to or date.max for licence in title.terms)
        return None if last_day == date.max else last_day

    def _list_current_balances(self, title: Title) -> list[LicenceBalance]:
        balances = self.project.ledger.get_balances(title.name) if title.has_run_limit else []
        return [b for b in balances if b.licence.overlaps_days(self.project.plan.first_day, None)]

    def get_warning(self, title: Title) -> str:
        """Return a warning about the title's rights or length, or ""."""
        plan, planned_count = self.project.plan, self.planned_counts.get(title.name, 0)
        if title.source == "candidate":
            return "Planned but not bought" if planned_count else ""
        if title.hold:
            return "On hold"
        if other_names := get_possible_matches(self.project.catalogue).get(title.name):
            return f"May be {min(other_names)}"
        if excess_count := len(self.project.ledger.get_errors(title.name)):
            return f"{format_count(excess_count, 'airing')} over its rights"
        expiry = self.get_expiry(title) or date.max
        if expiry < plan.first_day:
            return "Rights have expired"
        if lapsing_runs := sum(
            balance.runs_left or 0
            for balance in self._list_current_balances(title)
            if (balance.licence.available_to or date.max) <= plan.last_day
        ):
            return f"{format_count(lapsing_runs, 'run')} would lapse"
        if expiry <= plan.last_day:
            return "Rights end soon"
        if planned_count and title.has_unknown_length:
            return "Length unknown"
        return ""

    def format_summary(self, title: Title) -> str:
        """One line for a list: `Film · 95 min · 2 runs free`."""
        parts = [title.genre, f"{title.minutes} min"]
        if (episodes_left := self.count_episodes_left(title)) is not None:
            is_rerun = not episodes_left and title.allows_reruns
            parts.append(
                f"{title.episodes} episodes to rerun"
                if is_rerun
                else f"{episodes_left} of {title.episodes} left"
            )
        elif title.has_unknown_length and title.name in self.planned_counts:
            parts.append("length unknown")
        elif (free_runs := self.count_runs_left(title)) is not None:
            parts.append(f"{format_count(free_runs, 'run')} free")
        elif (
            title.source == "history"
            and not title.is_licensed
            and title.name not in self.planned_counts
        ):
            parts.append("no rights")
        return " · ".join(filter(None, [*parts, "on hold" * bool(title.hold)]))

    def apply_filter(self, name: str) -> list[Title]:
        """Return the titles that match the filter `name` in `TITLE_FILTERS`."""
        return TITLE_FILTERS[name](self)

    def select_titles(self, predicate: Callable[[Title], object]) -> list[Title]:
        return list(filter(predicate, self.project.catalogue.values()))

    def list_schedulable(self, titles: Iterable[Title]) -> list[Title]:
        """Return licensed or planned titles, then other aired ones, each group sorted by name."""
        planned = self.planned_counts
        usable, rest = [], []
        for title in sorted(titles, key=lambda title: title.name.casefold()):
            if title.is_licensed or title.name in planned:
                usable.append(title)
            elif title.source == "history":
                rest.append(title)
        return usable + rest


ALL_TITLES = "All titles"
TITLE_FILTERS: dict[str, Callable[[CatalogueSummary], list[Title]]] = {
    ALL_TITLES: lambda summary: list(summary.project.catalogue.values()),
    "In the plan": lambda summary: summary.select_titles(
        lambda t: t.name in summary.planned_counts
    ),
    "Not in the plan": lambda summary: summary.select_titles(
        lambda t: t.name not in summary.planned_counts
    ),
    "Series": lambda summary: summary.select_titles(lambda t: t.is_numbered),
    "Single programmes": lambda summary: summary.select_titles(lambda t: not t.is_numbered),
    "Licensed": lambda summary: summary.select_titles(lambda t: t.source == "catalogue"),
    "Aired only": lambda summary: summary.select_titles(lambda t: t.source == "history"),
    "On offer": lambda summary: summary.select_titles(lambda t: t.source == "candidate"),
    "Reruns allowed": lambda summary: summary.select_titles(lambda t: t.allows_reruns),
    "On hold": lambda summary: summary.select_titles(lambda t: t.hold),
    "Ending in the plan": lambda summary: summary.select_titles(
        lambda t: t.name in summary.finales
    ),
    "Length unknown": lambda summary: summary.select_titles(lambda t: t.has_unknown_length),
    "Needing attention": lambda summary: summary.select_titles(summary.get_warning),
    "Without a genre": lambda summary: summary.select_titles(lambda t: not t.genre),
}


class TitleSearch:
    """Finds titles that contain every query word in their name, genre, tags, people or year."""

    def __init__(self) -> None:
        # Normalising a large catalogue is too slow for each keystroke, so it is cached per title.
        self._texts: dict[str, tuple[Title, str]] = {}

    def find_titles(self, titles: list[Title], query: str) -> list[Title]:
        for word in normalise_text(query).split():
            titles = [title for title in titles if word in self._get_search_text(title)]
        return titles

    def _get_search_text(self, title: Title) -> str:
        cached = self._texts.get(title.name)
        if cached is None or cached[0] is not title:
            people = f"{title.director} {title.cast}"
            text = f"{title.name} {title.genre} {title.tags} {people} {title.year or ''}"
            cached = self._texts[title.name] = title, normalise_text(text)
        return cached[1]


def find_series_of_unknown_length(
    airings: Iterable[Airing], catalogue: Catalogue
) -> dict[str, int]:
    """Return the highest episode in `airings` of each series whose episode count is unknown."""
    max_episodes: dict[str, int] = {}
    for airing in airings:
        if (title := catalogue.get(airing.title)) and title.has_unknown_length:
            last_episode = airing.episodes.stop - 1 if airing.season in (None, title.season) else 1
            max_episodes[title.name] = max(max_episodes.get(title.name, 1), last_episode)
    return max_episodes


def list_genre_choices(catalogue: Catalogue) -> list[str]:
    """Return the catalogue's genres, or `DEFAULT_GENRES` if it uses no others."""
    genres = list_genres(catalogue)
    return list(DEFAULT_GENRES) if set(genres) <= set(DEFAULT_GENRES) else genres


@memoise_per_table
def _summarise_titles(own_history: pd.DataFrame, clock: BroadcastClock) -> dict[str, TitleHistory]:
    past = own_history.groupby("title").agg(
        airings=("rating", "size"), rating=("rating", "mean"), last=("start", "max")
    )
    days = clock.get_broadcast_days(past["last"]).tolist()
    histories = map(
        TitleHistory, past["airings"].tolist(), past["rating"].tolist(), days, strict=True
    )
    return dict(zip(past.index.tolist(), histories, strict=True))
