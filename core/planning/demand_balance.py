"""Demand balancing, the planning method of the source paper, for the Weekday and Weekend
timetables.

Each slot takes the genre with the highest demand. The target score is last week's score plus the
control action, and the programme of that genre with the nearest score is offered. Unlike in the
paper, a genre or a programme is passed over unless it is projected to gain on the plan.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import cycle, islice

import numpy as np

from daypart.core.fuzzy.rules.class_scales import CLASS_LABELS, MIDDLE_CLASS, create_level_scale
from daypart.core.history.title_patterns import is_topical
from daypart.core.planning.problem import PlanningProblem
from daypart.core.planning.slot_assessment import (
    MIN_SCORE_DIFFERENCE,
    GenreAssessment,
    SlotAssessment,
    SlotAssessor,
)
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.channel import Channel
from daypart.core.schedule.plan import Airing, EpisodePosition
from daypart.core.schedule.rule_checker import get_placement_error
from daypart.core.schedule.seasons import iterate_positions
from daypart.core.schedule.timetable import TimetableSlot, build_timetable

_MAX_ALTERNATIVES = 2
_SHORTLIST_LENGTH = 16
"""Titles to project for each slot and genre."""


@dataclass(frozen=True)
class ProgrammeOffer:
    titles: tuple[str, ...]
    """One series for all the slot's days, or a single programme for each."""
    genre: str
    score: float
    break_factor: float
    is_current: bool
    """Whether the plan already has these titles in the slot."""
    gain: float = 0.0
    """The projected gain in the slot's rating. It is positive unless `is_current`."""

    @property
    def programme(self) -> str:
        return " / ".join(self.titles)


@dataclass(frozen=True)
class SlotBalance:
    slot: TimetableSlot
    channel: Channel
    priority: GenreAssessment
    """The genre in highest demand, of the slot's own and those that are projected to gain."""
    offer: ProgrammeOffer | None
    """An offer of the priority genre, else of the next genre by demand with a title that fits.

    A locked, live or fixed slot keeps its programme.
    """
    alternatives: tuple[ProgrammeOffer, ...]
    unserved_genres: tuple[GenreAssessment, ...]
    """The other genres with at least medium demand and a projected gain."""

    @property
    def advised_change(self) -> float | None:
        """The control action, or None if following it is not projected to gain."""
        has_gain = self.offer and self.offer.gain and self.offer.genre == self.priority.name
        return self.priority.control if has_gain else None

    @property
    def unmet_demand(self) -> float:
        """The priority genre's demand, less the score on offer in that genre.

        It is 0 unless titles that meet the demand are projected to gain on the offer.
        """
        offer, priority = self.offer, self.priority
        offered_score = offer.score if offer and offer.genre == priority.name else 0.0
        is_better = priority.gain > (offer.gain if offer else 0)
        return max(priority.demand - offered_score, 0.0) * is_better

    @property
    def unmet_gain(self) -> float | None:
        """The projected gain on the plan of titles that meet the unmet demand."""
        return self.priority.gain if self.unmet_demand else None

    @property
    def programme(self) -> str:
        return self.offer.programme if self.offer else "Nothing in the catalogue fits"

    @property
    def changed_offers(self) -> list[ProgrammeOffer]:
        """The offers that differ from the plan."""
        return [
            offer for offer in (self.offer, *self.alternatives) if offer and not offer.is_current
        ]

    @property
    def explanation(self) -> str:
        priority = self.priority
        level = CLASS_LABELS[int(create_level_scale().classify_values(priority.demand))]
        subject = "Demand" if priority.index is None else f"Demand for {priority.name}"
        sentences = [
            f"The plan has {self.slot.typical_airing.listed_title or 'an open slot'}.",
            f"{subject} is {level}.",
        ]
        if self.offer and self.offer.gain:
            sentences.append(f"The offer is projected at {self._format_gain(self.offer.gain)}.")
        if self.unmet_gain:
            sentences.append(
                f"Titles that meet the demand, such as {priority.examples[0]}, are projected at "
                f"{self._format_gain(self.unmet_gain)}."
            )
        if self.unserved_genres:
            sentences.append(f"Also in demand: {self.unserved_text}.")
        return " ".join(sentences)

    @property
    def alternatives_text(self) -> str:
        return "; ".join(map(self.format_offer, self.alternatives))

    @property
    def unserved_text(self) -> str:
        return ", ".join(
            f"{genre.name} {genre.demand:.1f} ({self._format_gain(genre.gain)})"
            for genre in self.unserved_genres
        )

    def format_offer(self, offer: ProgrammeOffer) -> str:
        effect = "as planned" if offer.is_current else self._format_gain(offer.gain)
        return f"{offer.programme} ({effect})"

    def _format_gain(self, gain: float) -> str:
        return self.channel.format_rating(gain, signed=True)


@dataclass(frozen=True)
class BalancedTimetable:
    name: str
    """Weekday or Weekend."""
    days: tuple[date, ...]
    slots: tuple[SlotBalance, ...]


def balance_demand(assessor: SlotAssessor) -> list[BalancedTimetable]:
    """Balance each slot of the timetable of `assessor.problem`.

    Unmeasured time has no slots, so it is unchanged.
    """
    problem = assessor.problem
    columns = build_timetable(problem.airings, problem.channel.clock, problem.week)
    slots = [slot for column in columns for slot in column.slots]
    title_pool = _TitlePool(problem)
    assessments = assessor.assess_slots(
        [(replace(s.typical_airing, minutes=s.minutes), _list_airings(s)) for s in slots]
    )
    balancers = [
        _SlotBalancer(slot, assessment, assessor, title_pool)
        for slot, assessment in zip(slots, assessments, strict=True)
    ]
    # Each projection has a high fixed cost, so all slots share two: one for the shortlists on a
    # typical day, and one for the offers on every day.
    shortlisted = [(b, genre, title) for b in balancers for genre, title in b.iterate_shortlist()]
    gains = assessor.project_gains([([b.assessment.airing], [t.name]) for b, _, t in shortlisted])
    for (balancer, genre, title), gain in zip(shortlisted, gains, strict=True):
        if gain:
            balancer.gaining_titles[genre.index].append(title)
    # Slots choose titles in descending order of demand.
    offers = [
        (balancer, offer)
        for balancer in sorted(balancers, key=lambda b: -b.assessment.genres[0].demand)
        for offer in balancer.select_offers()
    ]
    gains = assessor.project_gains(
        [(b.airings, list(islice(cycle(o.titles), len(b.airings)))) for b, o in offers]
    )
    for (balancer, offer), gain in zip(offers, gains, strict=True):
        if offer.is_current or gain:
            balancer.offers.append(offer if offer.is_current else replace(offer, gain=gain))
    balances = (balancer.create_balance() for balancer in balancers)
    return [
        BalancedTimetable(column.name, column.days, tuple(islice(balances, len(column.slots))))
        for column in columns
    ]


def _list_airings(slot: TimetableSlot) -> list[Airing]:
    return [replace(airing, minutes=slot.minutes) for airing in slot.airings]


class _TitlePool:
    """The licensed titles that are neither in the plan nor offered for another slot."""

    def __init__(self, problem: PlanningProblem) -> None:
        self._problem = problem
        self.used_titles = {airing.title for airing in problem.plan.airings}
        self.used_titles |= {name for run in problem.plan.runs.values() for name in run.series}

    def is_available(self, title: Title, airing: Airing) -> bool:
        return (
            title.is_licensed
            and title.name not in self.used_titles
            and self._is_legal(title, airing)
        )

    def iterate_choices(
        self, titles: Sequence[Title], airings: Sequence[Airing]
    ) -> Iterator[tuple[str, ...]]:
        """Yield, in the order of `titles`, a legal series or programmes for all of `airings`."""
        singles: list[str] = []
        for title in titles:
            if title.is_numbered:
                is_available = all(self.is_available(title, airing) for airing in airings)
                if is_available and self._has_enough_episodes(title, airings):
                    yield (title.name,)
            elif self.is_available(title, airings[len(singles)]):
                singles.append(title.name)
                if len(singles) == len(airings):
                    yield tuple(singles)
                    singles = []

    def _is_legal(self, title: Title, airing: Airing) -> bool:
        problem, title_pattern = self._problem, self._problem.title_patterns.get(title.name)
        if title_pattern and not title.is_numbered:
            rested = (
                airing.start.date() - title_pattern.last_aired
            ).days >= problem.rules.rest_days
            if is_topical(title) or not rested:
                return False
        airing = airing.replace_title(title.name)
        return problem.ledger.permits_airings([airing]) and not get_placement_error(
            airing, problem.channel, problem.catalogue, problem.effective_rules
        )

    def _has_enough_episodes(self, series: Title, airings: Sequence[Airing]) -> bool:
        start = EpisodePosition(series.season, series.next_episode or 1)
        episodes = [
            replace(airing.replace_title(series.name), **position._asdict())
            for airing, position in zip(airings, iterate_positions(series, start), strict=False)
        ]
        return len(episodes) == len(airings) and self._problem.ledger.permits_airings(episodes)


class _SlotBalancer:
    """Selects the offers for one slot of one timetable."""

    def __init__(
        self,
        slot: TimetableSlot,
        assessment: SlotAssessment,
        assessor: SlotAssessor,
        title_pool: _TitlePool,
    ) -> None:
        self.assessment, self.airings = assessment, _list_airings(slot)
        self.gaining_titles: dict[int | None, list[Title]] = {
            genre.index: [] for genre in assessment.genres
        }
        self.offers: list[ProgrammeOffer] = []
        self._slot, self._assessor, self._title_pool = slot, assessor, title_pool

    def iterate_shortlist(self) -> Iterator[tuple[GenreAssessment, Title]]:
        """Yield each genre's available titles that are nearest to its target score."""
        airing = self.assessment.airing
        for genre in () if self._assessor.is_fixed(self.airings) else self.assessment.genres:
            titles = self._assessor.iterate_titles(genre.index, airing, genre.target_score)
            available = (title for title in titles if self._title_pool.is_available(title, airing))
            yield from ((genre, title) for title in islice(available, _SHORTLIST_LENGTH))

    def select_offers(self) -> list[ProgrammeOffer]:
        """Return each genre's best offer by demand, then the rest. Reserve the first's titles."""
        assessment, scores = self.assessment, self._assessor.scores
        current = (assessment.airing.listed_title,)
        ranked: list[tuple[int, GenreAssessment, tuple[str, ...], float]] = []
        for genre in assessment.genres:
            choices = self._title_pool.iterate_choices(
                self.gaining_titles[genre.index], self.airings
            )
            options = [
                (titles, float(np.mean([scores[name] for name in titles])))
                for titles in islice(choices, 1 + _MAX_ALTERNATIVES)
            ]
            if genre is assessment.current_genre and any(current):
                # A new title must be clearly nearer to the target score than the current one.
                target = genre.target_score
                max_distance = abs(assessment.score - target) - MIN_SCORE_DIFFERENCE
                index = sum(abs(score - target) < max_distance for _, score in options)
                options.insert(index, (current, assessment.score))
            ranked += [(rank, genre, *option) for rank, option in enumerate(options)]
        ranked.sort(key=lambda option: option[0])
        # The current title stays listed, in case the others do not gain over all the slot's days.
        ranked = [o for n, o in enumerate(ranked) if n <= _MAX_ALTERNATIVES or o[2] == current]
        if not ranked:
            return []
        self._title_pool.used_titles.update(ranked[0][2])
        inference = self._assessor.infer_genres(
            self.airings, [option[1].index for option in ranked], [option[3] for option in ranked]
        )
        factors = inference.break_factor.reshape(len(ranked), -1).mean(axis=1).tolist()
        return [
            ProgrammeOffer(titles, genre.name, score, factor, titles == current)
            for (_, genre, titles, score), factor in zip(ranked, factors, strict=True)
        ]

    def create_balance(self) -> SlotBalance:
        assessment, offer = self.assessment, next(iter(self.offers), None)
        offered_genre = offer.genre if offer else ""
        priority = next(
            genre
            for genre in assessment.genres
            if genre.gain or genre is assessment.current_genre or genre.name == offered_genre
        )
        medium_demand = create_level_scale().bounds[MIDDLE_CLASS]
        unserved = tuple(
            genre
            for genre in assessment.genres
            if genre.gain
            and genre.index is not None
            and genre.demand >= medium_demand
            and genre.name not in (priority.name, offered_genre)
        )
        alternatives = tuple(self.offers[1 : 1 + _MAX_ALTERNATIVES])
        channel = self._assessor.problem.channel
        return SlotBalance(self._slot, channel, priority, offer, alternatives, unserved)
