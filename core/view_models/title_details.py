"""One title's licences, seasons and airings on all own channels, for the Catalogue tab."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from daypart.core.project.project import Project
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.licence_ledger import LicenceBalance, Transmission, get_terms_error
from daypart.core.schedule.seasons import get_season_lengths


class LicenceRow(NamedTuple):
    licence_index: int
    balance: LicenceBalance
    status: str


class TitleSeasonRow(NamedTuple):
    number: int
    episode_count: int | None
    aired_count: int
    planned_count: int
    """`aired_count` and `planned_count` are numbers of distinct episodes."""
    licence_count: int
    is_in_catalogue: bool


class AiringRow(NamedTuple):
    transmission: Transmission
    rating: float | None
    error: str
    """Why a planned airing breaks the title's licences, or ""."""


@dataclass(frozen=True, eq=False)
class TitleDetails:
    project: Project
    title: Title

    @cached_property
    def _transmissions(self) -> list[Transmission]:
        return self.project.ledger.get_transmissions(self.title.name)

    def format_rights(self) -> str:
        """Return one sentence on whether the planner may place the title."""
        title = self.title
        if title.hold:
            return f"On hold: {title.hold}"
        if title.source == "candidate":
            return "On offer: it may not air until it is bought."
        if title.licences:
            return "The planner may place it within its licences."
        if title.allows_reruns:
            return "Reruns are allowed, with no limit on dates or runs."
        if title.is_licensed:
            return "It lists no licence, so it may air without limit."
        return "Aired only: the planner will not air it again unless you allow reruns."

    def list_licences(self) -> list[LicenceRow]:
        if not self.title.licences:
            return []
        balances = self.project.ledger.get_balances(self.title.name)
        return [
            LicenceRow(index, balance, self._get_licence_status(balance))
            for index, balance in enumerate(balances)
        ]

    def list_seasons(self) -> list[TitleSeasonRow]:
        """Return each season that the catalogue, a licence or an airing names, in order."""
        title = self.title
        lengths = get_season_lengths(title)
        numbers = {*lengths, *(licence.season for licence in title.licences)}
        numbers |= {transmission.season for transmission in self._transmissions}
        return [
            TitleSeasonRow(
                number,
                lengths.get(number),
                self._count_episodes(number, is_planned=False),
                self._count_episodes(number, is_planned=True),
                sum(licence.covers_season(number) for licence in title.licences),
                number in lengths,
            )
            for number in sorted(number for number in numbers if number is not None)
        ]

    def list_airings(self) -> list[AiringRow]:
        """Return the past and planned airings in time order."""
        ratings, run_errors = {}, {}
        for view in self.project.iterate_channel_views():
            channel_name, errors = view.channel.name, view.ledger.get_errors(self.title.name)
            history = view.history[view.history["title"] == self.title.name]
            history = history[history["channel"] == channel_name]
            starts = history["start"].to_numpy("datetime64[s]").tolist()
            for start, rating in zip(starts, history["rating"].tolist(), strict=True):
                ratings[channel_name, start] = rating
            for airing in view.plan.find_airings(errors):
                run_errors[channel_name, airing.start] = errors[airing.id]
        return [
            AiringRow(t, None, get_terms_error(self.title, t) or run_errors.get(key, ""))
            if t.is_planned
            else AiringRow(t, ratings.get(key), "")
            for t in self._transmissions
            for key in [(t.channel, t.start)]
        ]

    def _count_episodes(self, season: int, *, is_planned: bool) -> int:
        """Count distinct episodes. An airing with no season number is of the current season."""
        return len(
            {
                part.episode
                for transmission in self._transmissions
                if transmission.is_planned == is_planned
                for part in transmission.split_episodes()
                if part.episode
                and (self.title.season if part.season is None else part.season) == season
            }
        )

    def _get_licence_status(self, balance: LicenceBalance) -> str:
        licence, first_day = balance.licence, self.project.plan.first_day
        if licence.hold:
            return "On hold"
        if licence.available_to and licence.available_to < first_day:
            return "Expired"
        if licence.available_from and licence.available_from > first_day:
            return "Not begun"
        return "Used up" if balance.runs_left == 0 else "Current"
