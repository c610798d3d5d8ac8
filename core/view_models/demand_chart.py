"""The demand chart: the fitted curves over their observations, from 0 to 10 and in audience."""

import numpy as np

from daypart.core.fuzzy.expert_settings import ALL_GENRES
from daypart.core.fuzzy.inference_query import SLOT_MINUTES, get_model_day_numbers, get_slot_indices
from daypart.core.fuzzy.knowledge_base import KnowledgeBase
from daypart.core.fuzzy.observed_demand import MIN_GENRE_COVERAGE
from daypart.core.fuzzy.parameter_layout import MAX_SCORE
from daypart.core.schedule.clock import MINUTES_PER_WEEK
from daypart.core.schedule.genre_colours import list_genres
from daypart.core.services.week_forecast import WeekForecast
from daypart.core.view_models.chart_data import ChartCurve, ChartData


def build_demand_chart(week_forecast: WeekForecast, knowledge: KnowledgeBase) -> ChartData:
    """Return a curve per genre, or one for all programmes while demand by genre is unknown."""
    project, observed, clock = week_forecast.project, knowledge.observed_demand, knowledge.clock
    starts = np.arange(0, MINUTES_PER_WEEK, SLOT_MINUTES, dtype=np.float64)
    midpoints = np.datetime64(week_forecast.span[0], "m") + (starts + SLOT_MINUTES / 2).astype(int)
    days, minutes = get_model_day_numbers(clock, midpoints), clock.get_broadcast_minutes(midpoints)
    is_observed = knowledge.get_observed_mask(days, minutes)
    demand = knowledge.predict_demand(midpoints, project.expert_settings)
    # Hours that no channel's ratings cover have no curve.
    demand[~is_observed.any(axis=1)] = np.nan
    mapping = knowledge.genre_mapping
    names = {mapping.default_index: ALL_GENRES}
    if observed.is_by_genre:
        names = {n: name for n, name in enumerate(mapping.names) if n != mapping.unknown_index}
    hues = list(dict.fromkeys([*list_genres(project.catalogue), *names.values()]))
    curves = [
        ChartCurve(
            name,
            "genre",
            starts,
            starts + SLOT_MINUTES,
            demand[:, index],
            hue=hues.index(name) * observed.is_by_genre,
            is_estimated=~is_observed[:, index],
            observations=observed.get_means(index, days, get_slot_indices(clock, minutes)),
        )
        for index, name in names.items()
    ]
    is_alone = len(project.dataset.own_history) == len(project.history)
    source = "your audience" if is_alone else "the rated channels"
    return ChartData(
        "Demand by genre" if observed.is_by_genre else "Demand",
        f"{'total viewing' if observed.uses_share else source} · dots: measured",
        curves,
        (0, MAX_SCORE),
        get_demand_caveat(knowledge) or _get_genre_caveat(knowledge),
        audience_scale=observed.units[next(iter(names))],
        format_audience=project.channel.format_rating,
    )


def get_demand_caveat(knowledge: KnowledgeBase) -> str:
    return "" if knowledge.measured_demand else "Demand is a guess: too few past ratings"


def _get_genre_caveat(knowledge: KnowledgeBase) -> str:
    observed = knowledge.observed_demand
    if observed.is_by_genre:
        return ""
    coverage = np.floor(100 * observed.genre_coverage) / 100
    return f"Genres cover {coverage:.0%} of airtime; a split needs {MIN_GENRE_COVERAGE:.0%}"
