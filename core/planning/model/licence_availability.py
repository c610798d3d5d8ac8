"""What each title's licences leave to one week, as arrays for the optimiser."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from daypart.core.array_types import BoolArray, FloatArray, IntArray
from daypart.core.planning.problem import PlanningProblem
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.clock import MINUTES_PER_DAY
from daypart.core.schedule.licence_ledger import (
    LicenceBalance,
    create_transmission,
    get_terms_error,
)
from daypart.core.schedule.licences import Licence
from daypart.core.schedule.plan import Airing, EpisodePosition
from daypart.core.schedule.seasons import iterate_positions

UNLIMITED = 10**6
_MAX_CHECKED_EPISODES = 400
"""More than a daily strip shows in a year."""


@dataclass(frozen=True, eq=False)
class LicenceAvailability:
    """Per title, the usable licences. Each has runs for all of `airings_left` airings.

    A week that keeps within those limits is therefore valid, whichever licences it draws on.
    """

    problem: PlanningProblem
    titles: Sequence[Title]
    usable: list[list[Licence]]
    airings_left: IntArray
    """Maximum airings in the week, after those of the history and of all other weeks."""
    episodes_left: IntArray
    """Number of consecutive episodes, from the next, that have a run left."""
    costs: FloatArray
    """Cost of an airing under the most expensive usable licence."""
    days: BoolArray
    """By (title, usable licence, day of the week), whether the window is open."""
    hours: IntArray
    """By (title, usable licence), the start and length of the allowed hours."""

    def build_allowed_mask(
        self, title_rows: IntArray, starts: IntArray, minutes: IntArray
    ) -> BoolArray:
        """Return a (title, slot) mask of what a usable licence permits, for week minutes."""
        allowed = np.zeros((len(title_rows), len(starts)), bool)
        clock_starts = starts + self.problem.channel.clock.day_start
        for index in range(self.days.shape[1]):
            is_open = self.days[title_rows, index][:, starts // MINUTES_PER_DAY]
            first, length = self.hours[title_rows, index].T
            rows = np.flatnonzero(length < MINUTES_PER_DAY)
            offsets = (clock_starts - first[rows, None]) % MINUTES_PER_DAY
            is_open[rows] &= offsets + minutes <= length[rows, None]
            allowed |= is_open
        return allowed

    def covers_airings(self, row: int, airings: Sequence[Airing]) -> bool:
        """Return whether the usable licences at `row` permit `airings`, which may be later."""
        title = replace(self.titles[row], licences=tuple(self.usable[row]))
        channel = self.problem.channel
        return not any(get_terms_error(title, create_transmission(a, channel)) for a in airings)


def build_licence_availability(
    problem: PlanningProblem, titles: Sequence[Title], positions: Sequence[EpisodePosition]
) -> LicenceAvailability:
    channel, (start, end) = problem.channel, problem.span
    week_days = channel.clock.get_week_days(problem.week)
    other_weeks = problem.ledger.replace_airings(
        [airing for airing in problem.plan.airings if not start <= airing.start < end]
    )
    week_airings: dict[str, list[Airing]] = defaultdict(list)
    for airing in problem.airings:
        week_airings[airing.title].append(airing)
    usable, limits = [], []
    for title, position in zip(titles, positions, strict=True):
        airings = week_airings[title.name]
        needed = Counter[tuple[int | None, int | None]](
            [(a.season, n) for a in airings for n in a.episodes or [None]] or [position]
        )
        seasons = {season for season, _ in needed}
        errors = problem.ledger.get_errors(title.name) if airings else {}
        valid_count = sum(
            airing.id not in errors
            and not get_terms_error(title, create_transmission(airing, channel))
            for airing in airings
        )
        is_held = any(lic.hold and any(map(lic.covers_season, seasons)) for lic in title.terms)
        capacities = {
            balance: _count_airings_left(balance, needed)
            for balance in other_weeks.get_balances(title.name)
            if not is_held
            and balance.licence.overlaps_days(week_days[0], week_days[-1])
            and balance.licence.covers_channel(channel.name)
            and all(map(balance.licence.covers_season, seasons))
        }
        # Under a sole licence with no free repeats, moving an airing changes no count.
        is_simple = len(title.terms) == 1 and title.terms[0].free_repeat_days is None
        capacities = {
            balance: capacity
            for balance, capacity in capacities.items()
            if capacity >= max(valid_count, 1) or (is_simple and valid_count)
        }
        episodes_left = (_count_episodes_left(balance, position) for balance in capacities)
        usable.append([balance.licence for balance in capacities])
        limits.append(
            (max(min(capacities.values(), default=0), valid_count), min(episodes_left, default=0))
        )
    shape = len(titles), max(map(len, usable), default=0)
    days, hours = np.zeros((*shape, 7), bool), np.full((*shape, 2), MINUTES_PER_DAY)
    for row, licences in enumerate(usable):
        for index, licence in enumerate(licences):
            days[row, index] = [licence.covers_day(day) for day in week_days]
            hours[row, index] = licence.hours.start, licence.hours.length
    costs = [max((lic.cost or 0.0 for lic in licences), default=0.0) for licences in usable]
    airings_left, episodes = np.array(limits, np.int64).reshape(-1, 2).T
    return LicenceAvailability(
        problem, titles, usable, airings_left, episodes, np.array(costs, float), days, hours
    )


def _count_airings_left(
    balance: LicenceBalance, needed: Counter[tuple[int | None, int | None]]
) -> int:
    """Return the licence's capacity for a week that airs each (season, episode) `needed` times."""
    if balance.licence.runs is None:
        return UNLIMITED
    if not balance.counts_each_episode:
        return balance.get_runs_left() or 0
    has_runs = all((balance.get_runs_left(*key) or 0) >= n for key, n in needed.items())
    return UNLIMITED if has_runs else 0


def _count_episodes_left(balance: LicenceBalance, start: EpisodePosition) -> int:
    """Count the episodes from `start` up to the first for which the licence has no run."""
    licence, title = balance.licence, balance.title
    if title.is_numbered and (licence.season is not None or licence.runs is not None):
        positions = islice(iterate_positions(title, start), _MAX_CHECKED_EPISODES)
        for index, position in enumerate(positions):
            if not licence.covers_season(position.season) or balance.get_runs_left(*position) == 0:
                return index
    return UNLIMITED
