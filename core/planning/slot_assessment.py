"""What the fuzzy model asks of a slot, checked against the projection.

Demand and the control action name a genre and a score. Their effect is the projected gain of real
titles of that genre and score in the slot, so that no advice contradicts the projection.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from daypart.core.array_types import BoolArray, FloatArray
from daypart.core.fuzzy.expert_settings import ALL_GENRES, ExpertSettings
from daypart.core.fuzzy.inference_query import get_midpoint_minutes, get_model_day_numbers
from daypart.core.fuzzy.knowledge_base import FuzzyInference, KnowledgeBase
from daypart.core.fuzzy.parameter_layout import MAX_SCORE
from daypart.core.history.rerun_suitability import is_news_or_event
from daypart.core.history.table_schemas import build_schedule_table
from daypart.core.history.title_slots import CELL_COUNT, get_time_cells
from daypart.core.planning.problem import PlanningProblem, RatingModel
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.plan import Airing

MIN_SCORE_DIFFERENCE = 0.5
"""Smaller differences of score or demand are within the model's error."""
_MIN_RELATIVE_GAIN = 0.02
_EXAMPLE_COUNT = 3
_MIN_EXAMPLE_AIRINGS = 3
"""A title known only from fewer airings may be an event, which is no example of its score."""

Replacement = tuple[Sequence[Airing], Sequence[str]]
"""Airings, and a new title for each."""


@dataclass(frozen=True)
class GenreAssessment:
    index: int | None
    """The genre's index in the knowledge base, or None for the titles of unknown genre."""
    name: str
    demand: float
    last_score: float
    control: float
    examples: tuple[str, ...] = ()
    """Titles with a score that meets both the demand and the control action, with rights or not."""
    gain: float = 0.0
    """The mean projected gain of `examples`, or 0 if it is negative or negligible."""

    @property
    def target_score(self) -> float:
        """`last_score + control`, clipped to the score range."""
        return min(max(self.last_score + self.control, 0.0), MAX_SCORE)


@dataclass(frozen=True)
class SlotAssessment:
    airing: Airing
    score: float
    genre_index: int | None
    """`score` and `genre_index` are those of the title in the slot."""
    genres: tuple[GenreAssessment, ...]
    """The genres measured at this time, by descending demand, and then the unknown genre."""

    @property
    def current_genre(self) -> GenreAssessment:
        return next(genre for genre in self.genres if genre.index == self.genre_index)

    def is_in_more_demand(self, genre: GenreAssessment) -> bool:
        """Return whether `genre` has more demand than the slot's own, and both are known."""
        return (
            None not in (genre.index, self.genre_index)
            and genre.demand - self.current_genre.demand >= MIN_SCORE_DIFFERENCE
        )


class SlotAssessor:
    def __init__(
        self,
        problem: PlanningProblem,
        knowledge: KnowledgeBase,
        expert_settings: ExpertSettings,
        rating_model: RatingModel,
        gain_scale: float,
    ) -> None:
        self.problem, self.knowledge = problem, knowledge
        self._expert_settings, self._rating_model = expert_settings, rating_model
        self._gain_scale = gain_scale
        self._titles = titles = [t for t in problem.catalogue.values() if t.minutes > 0]
        self._scores = np.array(knowledge.scores.score_titles(titles))
        self.scores = {t.name: s for t, s in zip(titles, self._scores.tolist(), strict=True)}
        self._genres = np.array([_encode_genre(self.find_genre_index(title)) for title in titles])
        self._slot_lengths = np.reshape(
            [problem.slot_lengths.get_slot_length(title) for title in titles], (-1, 3)
        )

    def find_genre_index(self, title: Title) -> int | None:
        """Return None if the title's genre, or the demand for any genre, is unknown."""
        if not self.knowledge.observed_demand.is_by_genre:
            return None
        return self.knowledge.genre_mapping.find_genre_index(title)

    def is_fixed(self, airings: Sequence[Airing]) -> bool:
        """Return whether any of `airings` must keep its title."""
        return any(
            airing.title
            and (airing.locked or airing.live or self.problem.get_hold(airing.title) == "fixed")
            for airing in airings
        )

    def iterate_titles(self, genre: int | None, airing: Airing, score: float) -> Iterator[Title]:
        """Yield the titles of `genre` that suit the slot of `airing`, nearest to `score` first."""
        clock, minutes = self.knowledge.clock, airing.minutes
        cell = get_time_cells(
            np.array(clock.is_weekend(clock.get_broadcast_day(airing.start))),
            np.array(clock.get_broadcast_minute(airing.start) + minutes // 2),
        )
        rows = np.flatnonzero(self._usual_cells[cell] & (self._genres == _encode_genre(genre)))
        _, shortest, longest = self._slot_lengths[rows].T
        rows = rows[(shortest <= minutes) & (minutes <= longest)]
        for row in rows[np.argsort(np.abs(self._scores[rows] - score), kind="stable")].tolist():
            yield self._titles[row]

    @cached_property
    def _usual_cells(self) -> BoolArray:
        """A (time cell, title) mask. A title known only from the history keeps its usual times."""

        def get_cells(title: Title) -> bytes:
            if title.source != "history":
                return b"\1" * CELL_COUNT
            pattern = self.problem.title_patterns.get(title.name)
            return pattern.slots.usual_cells if pattern and pattern.slots else bytes(CELL_COUNT)

        cells = np.frombuffer(b"".join(map(get_cells, self._titles)), bool)
        return cells.reshape(-1, CELL_COUNT).T

    def infer_genres(
        self, airings: Sequence[Airing], genres: Sequence[int | None], scores: Sequence[float]
    ) -> FuzzyInference:
        """Run inference for each (genre, score) pair on each of `airings`, which vary fastest."""
        clock, default = self.knowledge.clock, self.knowledge.genre_mapping.default_index
        starts = np.array([airing.start for airing in airings], "datetime64[s]")
        minutes = get_midpoint_minutes(clock, starts, [airing.minutes for airing in airings])
        return self.knowledge.infer_slots(
            np.repeat([default if genre is None else genre for genre in genres], len(airings)),
            np.tile(minutes, len(genres)),
            np.tile(get_model_day_numbers(clock, starts), len(genres)),
            np.repeat(scores, len(airings)),
            self._expert_settings,
        )

    def project_gains(self, replacements: Sequence[Replacement]) -> list[float]:
        """Return each replacement's mean projected gain, or 0 if it is negative or negligible."""
        if not replacements:
            return []
        problem = self.problem
        current = [airing for airings, _ in replacements for airing in airings]
        # A repeat slot is compared with a repeat of the other title.
        changed = [
            replace(
                airing.replace_title(name), premiere=False if airing.premiere is False else None
            )
            for airings, names in replacements
            for airing, name in zip(airings, names, strict=True)
        ]
        rows = {airing: row for row, airing in enumerate(dict.fromkeys(current), len(changed))}
        table = build_schedule_table([*changed, *rows], problem.channel.name, problem.catalogue)
        ratings = np.nan_to_num(self._rating_model.predict_placements(table)[0])
        before = ratings[[rows[airing] for airing in current]]
        gains = (ratings[: len(changed)] - before) * np.where(before > 0, self._gain_scale, 1)
        counts = [len(airings) for airings, _ in replacements]
        groups = np.repeat(np.arange(len(counts)), counts)
        mean_gains, mean_ratings = (np.bincount(groups, v) / counts for v in (gains, before))
        return [
            gain if self.is_worthwhile(gain, rating) else 0.0
            for gain, rating in zip(mean_gains.tolist(), mean_ratings.tolist(), strict=True)
        ]

    def is_worthwhile(self, gain: float, rating: float) -> bool:
        """Return whether `gain` on `rating` is large enough to advise, and to display."""
        return gain >= max(_MIN_RELATIVE_GAIN * rating, 0.1**self.problem.channel.decimals)

    def assess_slots(
        self, slots: Sequence[tuple[Airing, Sequence[Airing]]]
    ) -> list[SlotAssessment]:
        """Assess each (typical airing, airings on all days) pair, with one projection for all."""
        assessments = [self._infer_slot(*slot) for slot in slots]
        replacements = [
            ([assessment.airing] * len(genre.examples), genre.examples)
            for assessment in assessments
            for genre in assessment.genres
            if genre.examples
        ]
        gains = iter(self.project_gains(replacements))
        return [
            replace(
                assessment,
                genres=tuple(
                    replace(genre, gain=next(gains)) if genre.examples else genre
                    for genre in assessment.genres
                ),
            )
            for assessment in assessments
        ]

    def _infer_slot(self, airing: Airing, airings: Sequence[Airing]) -> SlotAssessment:
        knowledge, title = self.knowledge, self.problem.get_title(airing.title)
        (score,) = knowledge.scores.score_titles([title], repeat=airing.premiere is False)
        own_index, indices = self.find_genre_index(title), self._list_genre_indices(airing)
        indices = list(dict.fromkeys([*indices, own_index]))
        inference = self.infer_genres(airings, indices, [score] * len(indices))
        means: FloatArray = np.reshape(
            [inference.demand, inference.last_supply, inference.control], (3, len(indices), -1)
        ).mean(axis=2)
        genres = [
            GenreAssessment(index, self._get_genre_name(index), *values)
            for index, values in zip(indices, means.T.tolist(), strict=True)
        ]
        if not self.is_fixed(airings):
            genres = [
                replace(genre, examples=self._select_examples(airing, genre, own_index))
                for genre in genres
            ]
        genres.sort(key=lambda genre: (genre.index is None, -genre.demand))
        return SlotAssessment(airing, score, own_index, tuple(genres))

    def _list_genre_indices(self, airing: Airing) -> list[int | None]:
        """Return the genres measured at the time of `airing`, and None if some are unknown."""
        knowledge, clock = self.knowledge, self.knowledge.clock
        if not knowledge.observed_demand.is_by_genre:
            return [None]
        start, unknown_index = np.datetime64(airing.start), knowledge.genre_mapping.unknown_index
        is_measured = knowledge.get_observed_mask(
            get_model_day_numbers(clock, start), get_midpoint_minutes(clock, start, airing.minutes)
        )
        return [None if n == unknown_index else n for n in np.flatnonzero(is_measured).tolist()]

    def _get_genre_name(self, index: int | None) -> str:
        if index is not None:
            return self._expert_settings.resolve_genre(self.knowledge.genres[index])
        return ALL_GENRES

    def _select_examples(
        self, airing: Airing, genre: GenreAssessment, own_index: int | None
    ) -> tuple[str, ...]:
        """Return plausible titles for the slot. Those of its genre outscore its title."""
        score = max(genre.target_score, genre.demand)
        min_score = -1.0
        if genre.index == own_index and airing.title in self.scores:
            min_score = self.scores[airing.title] + MIN_SCORE_DIFFERENCE
        if score < min_score:
            return ()
        names = (
            title.name
            for title in self.iterate_titles(genre.index, airing, score)
            if self.scores[title.name] >= min_score and self._is_example(title)
        )
        return tuple(islice(names, _EXAMPLE_COUNT))

    def _is_example(self, title: Title) -> bool:
        """Return whether a title like `title` could be scheduled."""
        airing_count = self.knowledge.scores.records.get(title.name, (0, 0, 0))[2]
        return (
            (title.source != "history" or airing_count >= _MIN_EXAMPLE_AIRINGS)
            and not is_news_or_event(title)
            and self.problem.get_hold(title.name) != "fixed"
        )


def _encode_genre(index: int | None) -> int:
    return -1 if index is None else index
