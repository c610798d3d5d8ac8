"""The runs that a plan leaves unused when their licences end."""

from dataclasses import dataclass
from datetime import date

from daypart.core.schedule.licence_ledger import LicenceBalance, LicenceLedger
from daypart.core.schedule.seasons import get_season_lengths


@dataclass(frozen=True)
class LapsingRun:
    title: str
    last_day: date
    airing_count: int
    """The airings that the licence still allows: one for each run of each episode."""
    cost: float
    """What those airings would have been charged."""


def find_lapsing_runs(ledger: LicenceLedger, first_day: date, last_day: date) -> list[LapsingRun]:
    """Return the unused runs of the licences that end from `first_day` to `last_day`.

    The most expensive come first.
    """
    lapsing = []
    for name, title in ledger.catalogue.items():
        for index, licence in enumerate(title.licences if title.is_licensed else ()):
            end = licence.available_to
            if (
                end is not None
                and first_day <= end <= last_day
                and licence.runs
                and licence.covers_channel(ledger.channel.name)
                and (airing_count := _count_unused_airings(ledger.get_balances(name)[index]))
            ):
                cost = airing_count * (licence.cost or 0.0)
                lapsing.append(LapsingRun(name, end, airing_count, cost))
    return sorted(lapsing, key=lambda run: (-run.cost, run.last_day, run.title))


def _count_unused_airings(balance: LicenceBalance) -> int:
    if not balance.counts_each_episode:
        return balance.get_runs_left() or 0
    title = balance.title
    seasons: list[int | None] = [*filter(balance.licence.covers_season, get_season_lengths(title))]
    return sum(
        balance.get_runs_left(season, episode) or 0
        for season in seasons or [None]
        for episode in range(1, (title.get_episode_count(season) or 1) + 1)
    )
