"""Allocation of past and planned airings to licences, from which the runs left are derived."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from daypart.core.schedule.catalogue import Catalogue, Title
from daypart.core.schedule.channel import Channel
from daypart.core.schedule.licences import Licence
from daypart.core.schedule.plan import Airing
from daypart.core.schedule.seasons import get_season_lengths
from daypart.core.text import format_count, format_date

type _RunKey = tuple[int | None, int | None]
"""The season and episode whose airings are counted together."""


class Transmission(NamedTuple):
    """A past or planned airing of one title on an own channel."""

    start: datetime
    minutes: int
    channel: str
    day: date
    """The broadcast day."""
    season: int | None = None
    episode: int | None = None
    is_planned: bool = False
    airing_id: int | None = None
    """None unless it belongs to the ledger's own plan."""
    episode_count: int = 1

    def split_episodes(self) -> list[Transmission]:
        """Return one transmission for each episode in the slot."""
        if self.episode is None or self.episode_count == 1:
            return [self]
        episodes = range(self.episode, self.episode + self.episode_count)
        return [self._replace(episode=episode, episode_count=1) for episode in episodes]


type Transmissions = Mapping[str, Sequence[Transmission]]
"""By title, the airings outside one plan: the history, and other own channels' plans."""


def create_transmission(airing: Airing, channel: Channel) -> Transmission:
    day = channel.clock.get_broadcast_day(airing.start)
    return Transmission(
        airing.start,
        airing.minutes,
        channel.name,
        day,
        airing.season,
        airing.episode,
        True,
        airing.id,
        airing.episode_count,
    )


def _drop_aired_duplicates(transmissions: list[Transmission]) -> list[Transmission]:
    """Remove planned airings that the history already has, as on a day that is partly rated."""
    first_day = min((t.day for t in transmissions if t.is_planned), default=date.max)
    aired = [t for t in transmissions if not t.is_planned and t.day >= first_day]
    return [
        t
        for t in transmissions
        if not t.is_planned
        or not any(
            past.channel == t.channel
            and abs(past.start - t.start) < timedelta(minutes=t.minutes / 2)
            for past in aired
        )
    ]


def get_terms_error(title: Title, transmission: Transmission) -> str:
    """Return why no licence of `title` permits `transmission`, or "". Runs are not counted."""
    name, day, season = title.name, transmission.day, transmission.season
    licences = [licence for licence in title.terms if licence.covers_season(season)]
    if not licences:
        return f"{name} has no licence for season {season}"
    if hold := next((licence.hold for licence in licences if licence.hold), ""):
        return f"{name} is on hold: {hold}"
    licences = [licence for licence in licences if licence.covers_channel(transmission.channel)]
    if not licences:
        return f"{name} is not licensed for {transmission.channel}"
    if not (current := [licence for licence in licences if licence.covers_day(day)]):
        starts = [start for licence in licences if (start := licence.available_from or day) > day]
        if starts:
            return f"The rights to {name} begin on {format_date(min(starts))}"
        last_day = max(licence.available_to or day for licence in licences)
        return f"The rights to {name} end on {format_date(last_day)}"
    if not any(_is_within_hours(licence, transmission) for licence in current):
        hours = dict.fromkeys(str(licence.hours) for licence in current)
        return f"{name} may air only {' or '.join(hours)}"
    if all(licence.runs == 0 and not licence.free_repeat_days for licence in current):
        return f"{name} has no runs left"
    return ""


def has_lapsed(title: Title, transmission: Transmission) -> bool:
    """Return whether the rights to `transmission` are withheld or over, not merely yet to begin."""
    day = transmission.day
    licences = [
        licence
        for licence in title.terms
        if licence.covers_season(transmission.season)
        and licence.covers_channel(transmission.channel)
    ]
    if not licences or any(licence.hold for licence in licences):
        return True
    begun = [licence for licence in licences if (licence.available_from or day) <= day]
    return bool(begun) and not any(lic.covers_day(day) and lic.runs != 0 for lic in begun)


def _get_first_relevant_day(licence: Licence) -> date:
    """Return the first day on which a past airing can affect the balance of `licence`."""
    # An airing that is not counted can still have a free repeat after `counted_from`.
    counted_from = licence.counted_from if licence.free_repeat_days is None else None
    return max(licence.available_from or date.min, counted_from or date.min)


def _is_within_hours(licence: Licence, transmission: Transmission) -> bool:
    start = transmission.start
    return licence.hours.contains_airing(start.hour * 60 + start.minute, transmission.minutes)


def _is_chargeable(licence: Licence, transmission: Transmission) -> bool:
    """Return whether `transmission` falls under `licence`.

    A past airing uses a run even if it was outside the hours.
    """
    return (
        licence.covers_day(transmission.day)
        and licence.covers_season(transmission.season)
        and licence.covers_channel(transmission.channel)
        and (not transmission.is_planned or _is_within_hours(licence, transmission))
    )


@dataclass(eq=False)
class _Charge:
    """An airing under a licence, with its free repeats."""

    transmission: Transmission
    repeats: list[Transmission] = field(default_factory=list)


class LicenceBalance:
    """A licence of `title`, with the airings that are allocated to it."""

    def __init__(self, title: Title, licence: Licence) -> None:
        self.title, self.licence = title, licence
        self._charges: dict[_RunKey, list[_Charge]] = defaultdict(list)
        self._counted: dict[_RunKey, list[_Charge]] = defaultdict(list)
        self._exempt_counts: Counter[_RunKey] = Counter()

    @property
    def counts_each_episode(self) -> bool:
        return self.licence.counting == "episode" and self.title.is_numbered

    @property
    def has_past_use(self) -> bool:
        """Whether an airing in the history is deducted from the licence's runs."""
        charges = (charge for charges in self._counted.values() for charge in charges)
        return any(not charge.transmission.is_planned for charge in charges)

    def get_runs_left(self, season: int | None = None, episode: int | None = None) -> int | None:
        """Return how often the episode may still air, or None if there is no limit."""
        if self.licence.runs is None:
            return None
        return self.licence.runs - len(self._counted.get(self._get_key(season, episode), ()))

    @property
    def runs_left(self) -> int | None:
        """Runs that are not finished: for a series, those of its least aired episode."""
        if self.licence.runs is None or not self.counts_each_episode:
            return self.get_runs_left()
        licensed_seasons = filter(self.licence.covers_season, get_season_lengths(self.title))
        lengths = {s: self.title.get_episode_count(s) for s in tuple(licensed_seasons) or (None,)}
        if not all(lengths.values()):
            return self.licence.runs
        return max(
            self.get_runs_left(season, episode) or 0
            for season, length in lengths.items()
            for episode in range(1, (length or 0) + 1)
        )

    def _get_key(self, season: int | None, episode: int | None) -> _RunKey:
        if not self.counts_each_episode:
            return None, None
        # An airing with no season number shares the count of the licensed or the current season.
        return season or self.licence.season or self.title.season, episode

    def _is_counted(self, transmission: Transmission) -> bool:
        """Return False for a past airing that the licence's `runs` already allows for."""
        if transmission.is_planned:
            return True
        if self.licence.counted_from:
            return transmission.day >= self.licence.counted_from
        key = self._get_key(transmission.season, transmission.episode)
        return self._exempt_counts[key] >= (self.licence.runs_used or 0)

    def _get_competing_charges(self, transmission: Transmission) -> list[_Charge]:
        return self._counted[self._get_key(transmission.season, transmission.episode)]

    def _has_run_for(self, transmission: Transmission) -> bool:
        runs_left = self.get_runs_left(transmission.season, transmission.episode)
        return runs_left is None or runs_left > 0 or not self._is_counted(transmission)

    def _add_charge(self, charge: _Charge) -> None:
        self._charges[charge.transmission.season, charge.transmission.episode].append(charge)
        if self._is_counted(charge.transmission):
            self._get_competing_charges(charge.transmission).append(charge)
        else:
            first = charge.transmission
            self._exempt_counts[self._get_key(first.season, first.episode)] += 1

    def _remove_charge(self, charge: _Charge) -> None:
        self._charges[charge.transmission.season, charge.transmission.episode].remove(charge)
        self._get_competing_charges(charge.transmission).remove(charge)

    def _find_repeated_charge(self, repeat: Transmission) -> _Charge | None:
        """Return the charge of which `repeat` would be a free repeat."""
        if (max_days := self.licence.free_repeat_days) is None:
            return None
        max_repeats = 1 if self.licence.free_repeats is None else self.licence.free_repeats
        for charge in self._charges.get((repeat.season, repeat.episode), ()):
            first = charge.transmission
            if (
                first.start < repeat.start
                and (repeat.day - first.day).days <= max_days
                and len(charge.repeats) < max_repeats
            ):
                return charge
        return None


class _TitleAccount:
    """The allocation of one title's airings, in time order, to its licences."""

    def __init__(self, title: Title, transmissions: Iterable[Transmission]) -> None:
        self.balances = [LicenceBalance(title, licence) for licence in title.terms]
        self._by_expiry = sorted(self.balances, key=lambda b: b.licence.available_to or date.max)
        self.excess = [
            episode
            for transmission in transmissions
            for episode in transmission.split_episodes()
            if not self._allocate(episode)
        ]

    def list_chargeable(self, transmission: Transmission) -> list[LicenceBalance]:
        """Return the licences that `transmission` falls under, the first to expire first."""
        return [b for b in self._by_expiry if _is_chargeable(b.licence, transmission)]

    @cached_property
    def planned_costs(self) -> dict[tuple[str, datetime], float]:
        """By channel and start, the cost of each allocated planned airing."""
        return {
            (transmission.channel, transmission.start): cost
            for balance in self.balances
            for charges in balance._charges.values()
            for charge in charges
            for transmission, cost in (
                (charge.transmission, balance.licence.cost or 0.0),
                *((repeat, 0.0) for repeat in charge.repeats),
            )
            if transmission.is_planned
        }

    def _allocate(self, transmission: Transmission) -> bool:
        for balance in self.list_chargeable(transmission):
            if charge := balance._find_repeated_charge(transmission):
                charge.repeats.append(transmission)
                return True
        return self._assign_charge(_Charge(transmission), set())

    def _assign_charge(self, charge: _Charge, visited: set[LicenceBalance]) -> bool:
        """Find a run for `charge`, moving other charges along an augmenting path if necessary."""
        transmission = charge.transmission
        balances = [b for b in self.list_chargeable(transmission) if b not in visited]
        for balance in sorted(balances, key=lambda b: b._is_counted(transmission)):
            if balance._has_run_for(transmission):
                balance._add_charge(charge)
                return True
        visited.update(balances)
        if len(visited) == len(self.balances):
            return False
        for balance in balances:
            for competing_charge in list(balance._get_competing_charges(transmission)):
                if not competing_charge.repeats and self._assign_charge(competing_charge, visited):
                    balance._remove_charge(competing_charge)
                    balance._add_charge(charge)
                    return True
        return False


@dataclass(frozen=True, eq=False)
class LicenceLedger:
    """The use of every title's licences by one plan's `airings` and by `transmissions`.

    Each title is allocated on first use.
    """

    catalogue: Catalogue
    channel: Channel
    airings: Sequence[Airing] = ()
    transmissions: Transmissions = field(default_factory=dict)
    _accounts: dict[str, _TitleAccount] = field(default_factory=dict, init=False)

    def replace_airings(self, airings: Sequence[Airing]) -> LicenceLedger:
        """Return the ledger of the same channel with another plan."""
        return replace(self, airings=airings)

    def get_transmissions(self, name: str, lookback: timedelta | None = None) -> list[Transmission]:
        """Return the past and planned airings of title `name` on all own channels, in order.

        `lookback` omits those that precede its first day in this plan by more than that period.
        """
        planned = [create_transmission(a, self.channel) for a in self._by_title.get(name, ())]
        outside = self.transmissions.get(name, ())
        if lookback is not None and planned:
            first_day = min(t.day for t in planned) - lookback
            outside = [t for t in outside if t.day >= first_day]
        transmissions = _drop_aired_duplicates([*outside, *planned])
        return sorted(transmissions, key=attrgetter("start", "channel"))

    def get_planned_airings(self, name: str) -> Sequence[Airing]:
        return self._by_title.get(name, ())

    def get_balances(self, name: str) -> list[LicenceBalance]:
        """Return a balance for each of the title's `terms`, in the same order."""
        return self._get_account(name).balances

    def find_licences(self, airing: Airing) -> list[LicenceBalance]:
        """Return the licences that permit `airing` as an addition and have a run left for it.

        The first is the first to expire.
        """
        transmission = create_transmission(airing, self.channel)
        if get_terms_error(self._get_title(airing.title), transmission):
            return []
        balances = self._get_account(airing.title).list_chargeable(transmission)
        episodes = transmission.split_episodes()
        return [balance for balance in balances if all(map(balance._has_run_for, episodes))]

    def permits_airings(self, airings: Sequence[Airing], remove: Iterable[Airing] = ()) -> bool:
        """Return whether `airings` can replace `remove` with no further breach of a licence."""
        if any(
            get_terms_error(self._get_title(a.title), create_transmission(a, self.channel))
            for a in airings
        ):
            return False
        names = {a.title for a in airings if self._get_title(a.title).has_run_limit}
        removed_ids = {airing.id for airing in (*airings, *remove)}
        kept = (a for name in names for a in self._by_title.get(name, ()))
        edited = self.replace_airings([*(a for a in kept if a.id not in removed_ids), *airings])
        return all(
            len(edited._get_account(name).excess) <= len(self._get_account(name).excess)
            for name in names
        )

    def get_errors(self, name: str) -> dict[int, str]:
        """Return, by id, a message for each airing of title `name` that has no run left."""
        title = self._get_title(name)
        if not title.has_run_limit:
            return {}
        account, errors = self._get_account(name), {}
        for transmission in account.excess:
            if transmission.airing_id is not None and not get_terms_error(title, transmission):
                balances = account.list_chargeable(transmission)
                runs = format_count(sum(balance.licence.runs or 0 for balance in balances), "run")
                is_episode = transmission.episode and balances[0].counts_each_episode
                subject = f"{name} episode {transmission.episode}" if is_episode else name
                errors[transmission.airing_id] = f"{subject} has used its {runs}"
        return errors

    def compute_cost(self, airings: Iterable[Airing]) -> float:
        """Return the total cost of `airings`. One that is not in the plan counts as an addition."""
        return sum(map(self._get_cost, airings), 0.0)

    def _get_cost(self, airing: Airing) -> float:
        title = self.catalogue.get(airing.title)
        if title is None or not title.cost:
            return 0.0
        if len(title.licences) == 1 and title.licences[0].free_repeat_days is None:
            return title.cost
        costs = self._get_account(title.name).planned_costs
        if (cost := costs.get((self.channel.name, airing.start))) is not None:
            return cost
        balances = self.find_licences(airing)
        return (balances[0].licence.cost or 0.0) if balances else title.cost

    @cached_property
    def _by_title(self) -> dict[str, list[Airing]]:
        groups = defaultdict[str, list[Airing]](list)
        for airing in self.airings:
            groups[airing.title].append(airing)
        return groups

    def _get_title(self, name: str) -> Title:
        return self.catalogue.get(name) or Title(name, 0, source="history")

    def _list_relevant_transmissions(self, title: Title) -> list[Transmission]:
        """Omit the past airings that are too early to use a run of any licence of `title`."""
        if not (planned := self.get_planned_airings(title.name)):
            return self.get_transmissions(title.name)
        first_day = min(map(_get_first_relevant_day, title.licences))
        first_planned_day = self.channel.clock.get_broadcast_day(min(a.start for a in planned))
        return self.get_transmissions(title.name, max(first_planned_day - first_day, timedelta()))

    def _get_account(self, name: str) -> _TitleAccount:
        if name not in self._accounts:
            title = self._get_title(name)
            transmissions = self._list_relevant_transmissions(title) if title.licences else ()
            self._accounts[name] = _TitleAccount(title, transmissions)
        return self._accounts[name]
