"""The user's estimates beside the model's projections and the ratings that came in."""

from dataclasses import dataclass

import numpy as np

from daypart.core.forecast.snapshot import ForecastSnapshot, SnapshotAiring, evaluate_snapshot
from daypart.core.history.table_schemas import build_schedule_table
from daypart.core.project.estimate_edits import list_estimates
from daypart.core.project.project import Project
from daypart.core.schedule.estimates import AiringEstimate, match_estimates


@dataclass(frozen=True, slots=True)
class EstimateScore:
    """Each figure is NaN while it is unknown."""

    estimate: AiringEstimate
    rating: float
    """The estimate as a rating."""
    model_rating: float
    actual: float
    is_unplanned: bool
    """Whether an own channel's future airing has left that channel's current scenario."""

    @property
    def miss(self) -> float:
        return self.actual - self.rating

    @property
    def model_miss(self) -> float:
        return self.actual - self.model_rating


def score_estimates(project: Project) -> list[EstimateScore]:
    """Return a score for every estimate, latest airing first."""
    estimates = list_estimates(project)
    # An imported estimate has no model rating of its own, but a saved projection may have one.
    saved_ratings = {
        (snapshot.channel, airing.start, airing.title): airing.model_rating
        for own in project.own_channels
        for snapshot in own.forecast_snapshots.values()
        for airing in snapshot.airings
        if airing.model_rating is not None and snapshot.audience == project.channel.audience
    }
    unplanned = _find_unplanned_estimates(project, estimates)
    scores = []
    for channel in {estimate.channel for estimate in estimates}:
        group = [estimate for estimate in estimates if estimate.channel == channel]
        slots = tuple(SnapshotAiring(e.start, e.minutes, e.title, 0, 0, 0) for e in group)
        actuals = evaluate_snapshot(
            ForecastSnapshot("", group[0].start.date(), "", slots),
            project.history[project.history["channel"] == channel],
        ).slots["rating"]
        for estimate, actual in zip(group, actuals.tolist(), strict=True):
            model_rating = estimate.model_rating
            if model_rating is None:
                model_rating = saved_ratings.get((channel, estimate.start, estimate.title), np.nan)
            rating = estimate.compute_rating(model_rating)
            scores.append(
                EstimateScore(estimate, rating, model_rating, actual, estimate in unplanned)
            )
    return sorted(scores, key=lambda score: score.estimate.key[1::-1], reverse=True)


def _find_unplanned_estimates(
    project: Project, estimates: list[AiringEstimate]
) -> set[AiringEstimate]:
    unplanned = set()
    for own in project.own_channels:
        name, get_day = own.channel.name, own.channel.clock.get_broadcast_day
        future = [
            e for e in estimates if e.channel == name and get_day(e.start) >= own.plan.first_day
        ]
        days = {estimate.start.toordinal() + shift for estimate in future for shift in (-1, 0, 1)}
        airings = [airing for airing in own.plan.airings if airing.start.toordinal() in days]
        table = build_schedule_table(airings, name, project.catalogue)
        unplanned |= set(future) - set(match_estimates(future, table).values())
    return unplanned
