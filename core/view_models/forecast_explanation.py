"""The inspector's explanation of a forecast: its range, components and basis."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from daypart.core.forecast.forecaster import COMPONENT_LABELS, Forecaster
from daypart.core.forecast.prediction_intervals import compute_mean_interval
from daypart.core.project.project import Project
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.channel import MAX_JUNCTION_MINUTES
from daypart.core.schedule.clock import MINUTE
from daypart.core.schedule.episode_labels import describe_episode
from daypart.core.schedule.plan import Airing
from daypart.core.schedule.time_format import format_duration
from daypart.core.services.week_forecast import WeekForecast
from daypart.core.text import format_count
from daypart.core.view_models.estimate_text import describe_estimate

_COMPONENT_DESCRIPTIONS = {
    "estimate": "What a title with its score and genre draws at this time",
    "title_part": "What this title has drawn beyond what its score suggests",
    "slot_part": "What this time and day usually draw beyond the base rating",
    "lead_in_part": "Viewers inherited from the programme before, and from the others around it",
    "season_part": "The time of year, and holidays",
    "competition_part": "What the other channels show opposite, against their usual",
}


class ForecastComponent(NamedTuple):
    name: str
    value: float
    description: str


@dataclass(frozen=True)
class ForecastExplanation:
    """The explanation for one airing, or the duration-weighted mean for several."""

    projected: float
    low: float
    high: float
    share: float
    """In per cent, or NaN if the history has none."""
    components: list[ForecastComponent]
    """Their values sum to `projected`."""
    basis: str = ""
    """Empty if the airings have different titles."""


def explain_forecast(
    week_forecast: WeekForecast, airing_ids: Collection[int]
) -> ForecastExplanation | None:
    """Explain the airings in `airing_ids`.

    Return None if there is no forecaster or all are open slots.
    """
    rows = [
        row
        for row, candidate in enumerate(week_forecast.airings)
        if candidate.id in airing_ids and candidate.listed_title
    ]
    forecast, projection = week_forecast.model_forecast, week_forecast.projection_columns
    if not rows or forecast is None or projection is None:
        return None
    airings = [week_forecast.airings[row] for row in rows]
    minutes = np.array([airing.minutes for airing in airings])
    columns = projection | forecast.components
    selected = {name: values[rows] for name, values in columns.items()}
    mean = {name: minutes @ values / minutes.sum() for name, values in selected.items()}
    low, high = (
        (mean["low"], mean["high"])
        if len(rows) == 1
        else compute_mean_interval(pd.DataFrame(selected), minutes)[1:]
    )
    descriptions = dict(_COMPONENT_DESCRIPTIONS)
    if len(rows) == 1 and (lead_in_title := _get_lead_in_title(week_forecast.airings, rows[0])):
        descriptions["lead_in_part"] += f". It follows {lead_in_title}"
    labels = dict(COMPONENT_LABELS)
    if all(airing.is_unannounced for airing in airings):
        # With no title, all that is beyond the estimate belongs to the slot.
        mean["slot_part"] += mean["title_part"]
        del labels["title_part"]
    components = [
        ForecastComponent(name, mean[key], descriptions.get(key, ""))
        for key, name in labels.items()
    ]
    components += _list_estimate_components(week_forecast, airings, mean["projected"])
    if len({airing.label for airing in airings}) > 1:
        return ForecastExplanation(mean["projected"], low, high, mean["share"], components)
    if not week_forecast.estimated_ids.isdisjoint(airing_ids):
        basis = components[-1].description
        return ForecastExplanation(mean["projected"], low, high, mean["share"], components, basis)
    if airings[0].is_unannounced:
        basis = "What a title that is new to this slot usually draws here."
        return ForecastExplanation(mean["projected"], low, high, mean["share"], components, basis)
    return ForecastExplanation(
        mean["projected"],
        low,
        high,
        mean["share"],
        components,
        _format_basis(mean["airings"]),
    )


def describe_airings(project: Project, airings: Sequence[Airing]) -> tuple[str, str]:
    """Return a heading and a details text for `airings`."""
    clock, first = project.channel.clock, airings[0]
    day, labels = clock.get_broadcast_day(first.start), {airing.label for airing in airings}
    hours = f"{first.start:%H:%M}–{first.end:%H:%M}"
    if len(airings) > 1:
        is_strip = len({(airing.start.time(), airing.minutes) for airing in airings}) == 1
        hours = hours if is_strip else format_duration(sum(airing.minutes for airing in airings))
        heading = first.label if len(labels) == 1 else format_count(len(labels), "programme")
        return heading, f"{format_count(len(airings), 'airing')} · {hours}"
    title = project.catalogue.get(first.title)
    episode_count = title.get_episode_count(first.season) if title and first.episode else None
    details = (
        title.genre if title else "",
        describe_episode(first).capitalize() + f" of {episode_count}" * bool(episode_count),
        first.episode_title and f"“{first.episode_title}”",
        "Repeat" * (first.premiere is False),
        "Live" * first.live,
        "Locked" * first.locked,
    )
    lines = f"{day:%a} {day.day} {day:%b}, {hours}", " · ".join(filter(None, details))
    return first.label, "\n".join(filter(None, lines))


def format_title_score(forecaster: Forecaster | None, title: Title) -> str:
    if forecaster is None:
        return ""
    score, source = forecaster.knowledge_base.get_title_score(title)
    return f"It scores {score:.1f} of 10, {source}."


def _list_estimate_components(
    week_forecast: WeekForecast, airings: Sequence[Airing], projected: float
) -> list[ForecastComponent]:
    """Return the component that is due to the user's estimates, if they have a visible effect."""
    targets, channel = week_forecast.list_estimate_targets(airings), week_forecast.project.channel
    ratings, minutes = [t.model_rating for t in targets], [a.minutes for a in airings]
    effect = projected - float(np.average(ratings, weights=minutes))
    texts = [describe_estimate(t.estimate, t.model_rating, channel) for t in targets if t.estimate]
    if texts:
        return [ForecastComponent("Your estimate", effect, "\n".join(dict.fromkeys(texts)))]
    description = "Carried through from your estimate of a programme nearby or opposite"
    is_visible = bool(round(effect, channel.decimals))
    return [ForecastComponent("Estimate nearby", effect, description)] * is_visible


def _get_lead_in_title(airings: Sequence[Airing], row: int) -> str:
    is_adjacent = (
        row > 0 and airings[row].start - airings[row - 1].end <= MAX_JUNCTION_MINUTES * MINUTE
    )
    return airings[row - 1].listed_title if is_adjacent else ""


def _format_basis(airing_count: float) -> str:
    if round(airing_count) < 1:
        return "Not seen at this time lately, so less sure."
    return f"Rests on about {format_count(round(airing_count), 'recent airing')} at this time."
