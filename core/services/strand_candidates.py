"""The titles that could fill a strand's slot, ranked by their projected rating there."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress, islice

from daypart.core.history.table_schemas import build_schedule_table
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.edits.airing_edits import complete_title
from daypart.core.schedule.plan import Airing
from daypart.core.schedule.rule_checker import get_placement_error
from daypart.core.schedule.strand_fit import get_budget_error
from daypart.core.services.planning import build_planning_problem
from daypart.core.services.week_forecast import WeekForecast

_MAX_CHECKED_TITLES = 200
"""Bounds the time that one key press spends on checking rights and rules."""


@dataclass(frozen=True, slots=True)
class StrandCandidate:
    name: str
    projected: float | None
    """None without a forecaster, and for a title of another kind or length."""
    caveat: str
    """Why it is not a good choice, or ""."""


class StrandCandidateRanker:
    """Ranks titles for one airing of a strand. They are projected once, on first use."""

    def __init__(self, week_forecast: WeekForecast, airing: Airing) -> None:
        self._project, self._forecaster = week_forecast.project, week_forecast.forecaster
        self._airing, self._strand = airing, self._project.plan.strands.get(airing.strand)
        self._problem = build_planning_problem(self._project, week_forecast.week)
        self._caveats: dict[str, str] = {}

    def rank_candidates(self, text: str, max_count: int) -> list[StrandCandidate]:
        """Return up to `max_count` titles that contain `text`, best first.

        A title that is typed in full is first. Then come those that suit the strand, those with a
        caveat, and last `text` as a new title. A match at a word's start precedes
        one inside a word.
        """
        query = text.strip().casefold()
        completions = complete_title(text, self._project.catalogue, max_count)
        exact = [
            n for n in completions[:1] if n in self._project.catalogue and n.casefold() == query
        ]
        matches = sorted(
            (name for name in self._ratings if query in name.casefold()),
            key=lambda name: f" {query}" not in f" {name.casefold()}",
        )
        names = dict.fromkeys(
            chain(exact, islice(self._iterate_suitable(matches), max_count), matches[:max_count])
        )
        new_titles = [name for name in completions if name not in self._project.catalogue]
        ranked = list(names | dict.fromkeys(n for n in completions if n not in new_titles))
        return [
            StrandCandidate(name, self._ratings.get(name), self._get_caveat(name))
            for name in (*ranked[: max_count - len(new_titles)], *new_titles)
        ]

    def _iterate_suitable(self, names: list[str]) -> Iterator[str]:
        return (name for name in names[:_MAX_CHECKED_TITLES] if not self._get_caveat(name))

    @cached_property
    def _ratings(self) -> dict[str, float | None]:
        """The titles of the strand's kind and length, licensed ones first, then by rating."""
        project, catalogue = self._project, self._project.catalogue
        titles = [
            title
            for title in catalogue.values()
            if title.source != "candidate" and self._has_fitting_length(title)
        ]
        kind_mask = self._problem.kinds.build_mask(titles, [self._airing])[:, 0]
        names = [title.name for title in compress(titles, kind_mask)]
        ratings: dict[str, float | None] = dict.fromkeys(names)
        if self._forecaster and names:
            airings = [self._airing.replace_title(name) for name in names]
            table = build_schedule_table(airings, project.channel.name, catalogue)
            projection = self._forecaster.predict_placements(
                table, catalogue, project.expert_settings
            )
            ratings.update(zip(names, projection["projected"].tolist(), strict=True))
        names.sort(key=lambda name: (not catalogue[name].is_licensed, -(ratings[name] or 0), name))
        return {name: ratings[name] for name in names}

    @cached_property
    def _planned_titles(self) -> set[str]:
        return {a.title for a in self._project.plan.airings if a.id != self._airing.id}

    def _has_fitting_length(self, title: Title) -> bool:
        length = self._problem.slot_lengths.get_slot_length(title)
        return length.admits_minutes(self._airing.minutes)

    def _get_caveat(self, name: str) -> str:
        if name not in self._caveats:
            self._caveats[name] = self._find_caveat(name)
        return self._caveats[name]

    def _find_caveat(self, name: str) -> str:
        project, airing = self._project, self._airing.replace_title(name)
        if (title := project.catalogue.get(name)) is None:
            return ""
        if not self._has_fitting_length(title):
            return "too long" if title.minutes > airing.minutes else "too short"
        if name not in self._ratings:
            return "another kind"
        if not title.is_licensed:
            return "no rights recorded"
        if self._problem.is_outdated_rerun(title):
            return "may be out of date"
        if get_placement_error(airing, project.channel, project.catalogue, project.rules):
            return "not allowed here"
        if not project.ledger.permits_airings([airing], [self._airing]):
            return "no runs left"
        if self._strand and get_budget_error(self._strand, airing, project.ledger):
            return "over budget"
        return "already planned" if name in self._planned_titles and not title.is_numbered else ""
