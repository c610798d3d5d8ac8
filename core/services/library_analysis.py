"""The Library analyses of a project: search, audience, growth, acquisitions and unmet demand."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from daypart.core.forecast.forecaster import Forecaster
from daypart.core.history.table_schemas import TableKind
from daypart.core.job import SILENT_JOB, JobContext
from daypart.core.library.acquisitions.candidates import CandidateAssessment, assess_candidates
from daypart.core.library.acquisitions.popularity_model import MIN_TRAINING_TITLES
from daypart.core.library.audience.audience_model import (
    AudienceModel,
    AudienceOverlap,
    fit_audience_model,
)
from daypart.core.library.audience.growth_forecast import GrowthForecast, forecast_growth
from daypart.core.library.search.index import SearchIndex, build_search_index
from daypart.core.planning.demand_balance import SlotBalance
from daypart.core.project.project import Project
from daypart.core.schedule.channel import MAX_JUNCTION_MINUTES
from daypart.core.schedule.clock import MINUTE
from daypart.core.schedule.plan import Airing
from daypart.core.services.demand_balance import compute_demand_balance
from daypart.core.services.week_forecast import WeekForecast

_MIN_UNMET_DEMAND = 0.5
"""Unmet demand (0 to 10) below this value does not justify a purchase."""


def get_source_key(project: Project, *kinds: TableKind) -> tuple[object, ...]:
    """Return a cache key that changes whenever the project's tables of these `kinds` change."""
    return (*map(project.get_batches, kinds), project.aliases)


def build_project_index(project: Project, *, job: JobContext = SILENT_JOB) -> SearchIndex:
    return build_search_index(
        list(project.catalogue.values()), project.get_table("reviews"), job=job
    )


def analyse_audience(
    project: Project, group_count: int, *, job: JobContext = SILENT_JOB
) -> AudienceModel:
    titles = list(project.catalogue.values())
    return fit_audience_model(titles, project.get_table("viewing"), group_count, job=job)


def analyse_growth(
    project: Project, early_day_count: int, horizon: int, *, job: JobContext = SILENT_JOB
) -> GrowthForecast:
    return forecast_growth(project.get_table("viewing"), early_day_count, horizon, job=job)


@dataclass(frozen=True, eq=False)
class AcquisitionAnalysis:
    assessment: CandidateAssessment
    measure: str
    """The unit of popularity: "popularity", "viewers" or "rating"."""


def analyse_acquisitions(project: Project, *, job: JobContext = SILENT_JOB) -> AcquisitionAnalysis:
    """Assess the titles on offer.

    Popularity comes from the first source with enough titles: the catalogue, the viewing log or the
    ratings.
    """
    titles, log = list(project.catalogue.values()), project.get_table("viewing")
    own_history = project.dataset.own_history
    # Repeats would lower a title's mean rating, so use its upper quartile.
    measures: dict[str, dict[Any, Any]] = {
        "popularity": {title.name: title.popularity for title in titles if title.popularity},
        "viewers": log.groupby("title")["viewer"].nunique().to_dict(),
        "rating": own_history.groupby("title")["rating"].quantile(0.75).to_dict(),
    }
    training_names = [title.name for title in titles if title.source != "candidate"]
    usable = {
        measure: {name: float(values[name]) for name in training_names if values.get(name, 0) > 0}
        for measure, values in measures.items()
    }
    measure = max(usable, key=lambda name: min(len(usable[name]), MIN_TRAINING_TITLES))
    return AcquisitionAnalysis(assess_candidates(titles, usable[measure], log, job=job), measure)


@dataclass(frozen=True, slots=True)
class DemandShortfall:
    days: str
    balance: SlotBalance
    candidate_names: tuple[str, ...]
    """Titles on offer that have the genre in demand and fit the slot."""


def find_demand_shortfalls(
    project: Project, forecaster: Forecaster, week: date, *, job: JobContext = SILENT_JOB
) -> list[DemandShortfall]:
    """Return the changeable slots of `week` with unmet demand, by descending projected gain."""
    find_genre_index = forecaster.knowledge_base.genre_mapping.find_genre_index
    candidates = [
        (title, find_genre_index(title))
        for title in project.catalogue.values()
        if title.source == "candidate"
    ]
    shortfalls = [
        DemandShortfall(
            days.name,
            balance,
            tuple(
                title.name
                for title, genre in candidates
                if balance.priority.index in (None, genre) and title.minutes <= balance.slot.minutes
            ),
        )
        for days in compute_demand_balance(project, forecaster, [week], job=job)[0]
        for balance in days.slots
        if balance.unmet_demand >= _MIN_UNMET_DEMAND
    ]
    return sorted(shortfalls, key=lambda shortfall: -shortfall.balance.priority.gain)


@dataclass(frozen=True, slots=True)
class LeadInOverlap:
    lead_in_title: str
    airing: Airing
    overlap: AudienceOverlap


def find_lead_in_overlaps(
    week_forecast: WeekForecast, audience_model: AudienceModel
) -> list[LeadInOverlap]:
    """Return the audience overlap of each pair of consecutive titles, at its first occurrence."""
    pairs: dict[tuple[str, str], Airing] = {}
    for previous, following in zip(week_forecast.airings, week_forecast.airings[1:], strict=False):
        both_modelled = (
            previous.title in audience_model.index_by_title
            and following.title in audience_model.index_by_title
        )
        if (
            both_modelled
            and previous.title != following.title
            and following.start <= previous.end + MAX_JUNCTION_MINUTES * MINUTE
        ):
            pairs.setdefault((previous.title, following.title), following)
    return [
        LeadInOverlap(pair[0], airing, audience_model.get_overlap(*pair))
        for pair, airing in pairs.items()
    ]


def license_candidate(project: Project, name: str) -> Project:
    """Return `project` with title `name` licensed, if it is on offer."""
    title = project.catalogue[name]
    if title.source != "candidate":
        return project
    return replace(
        project, catalogue=project.catalogue | {name: replace(title, source="catalogue")}
    )
