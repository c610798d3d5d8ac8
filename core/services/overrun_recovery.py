"""The projected cost of a recovery from an overrun or insert, and its effects on the rules."""

from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from daypart.core.history.rerun_suitability import is_news_or_event
from daypart.core.project.catalogue_edits import apply_plan_edit
from daypart.core.project.project import Project
from daypart.core.schedule.channel import MAX_JUNCTION_MINUTES, Channel
from daypart.core.schedule.clock import MINUTE, MINUTES_PER_DAY, Span
from daypart.core.schedule.edits.overrun import Disruption, Recovery, list_recoveries
from daypart.core.schedule.edits.placement import subtract_spans
from daypart.core.schedule.plan import Airing, Plan
from daypart.core.schedule.stale_repeats import find_stale_repeats
from daypart.core.services.week_forecast import WeekForecast

if TYPE_CHECKING:
    from daypart.core.forecast.forecaster import Forecaster

_MAX_UNNOTICED_LOSS = 0.15
"""The fraction of a slot that shorter breaks and trails can make up."""
_MAX_REPEAT_DAYS = 15
"""Repeat slots follow their first showing within this many days."""


@dataclass(frozen=True, slots=True)
class RecoveryEvaluation:
    plan: Plan
    """The recovery's plan, with its episodes renumbered."""
    rating_change: float
    """Change in projected rating × measured minutes, divided by the day's measured minutes.

    Open time counts as no audience. NaN without a forecaster.
    """
    new_problems: tuple[str, ...]
    unmeasured_minutes: int
    """Minutes by which programmes are moved into unmeasured time."""
    spare_repeats: tuple[Airing, ...]
    """The repeat slots whose first showing is dropped, as they are in `plan`."""


class RecoveryPlanner:
    """The recoveries from one disruption. Listing them is cheap; each evaluation is a forecast."""

    def __init__(
        self,
        project: Project,
        forecaster: Forecaster | None,
        disruption: Disruption,
        *,
        opens_spare_repeats: bool = False,
    ) -> None:
        """A repeat slot whose first showing is dropped shows the previous episode once more.

        With `opens_spare_repeats`, it is left open instead.
        """
        self.project, self.disruption = project, disruption
        self._opens_spare_repeats = opens_spare_repeats
        clock = project.channel.clock
        self.recoveries = list_recoveries(
            project.plan, disruption, clock, project.catalogue, project.rules.junctions
        )
        self._day = clock.get_broadcast_day(disruption.airing.start)
        last_day = clock.get_broadcast_day(self.recoveries[-1].on_schedule_at)
        weeks = sorted({clock.get_week_start(day) for day in (self._day, last_day)})
        self._forecasts = [WeekForecast(project, forecaster, week) for week in weeks]
        # One more day, since a week's last airing can end in the next week.
        self._measured_spans = _list_measured_spans(project.channel, weeks[0], 7 * len(weeks) + 1)

    def recommend_recovery(self) -> Recovery:
        """Return the recovery that does least harm, and of those the first back on schedule."""
        return min(self.recoveries, key=self._score_harm)

    def evaluate_recovery(self, recovery: Recovery) -> RecoveryEvaluation:
        project = apply_plan_edit(self.project, recovery.plan)
        if spare_repeats := self._settle_spare_repeats(recovery, project.plan):
            project = project.replace_plan(project.plan.replace_airings(put=spare_repeats))
        forecasts = [replace(forecast, project=project) for forecast in self._forecasts]
        day_span = project.channel.clock.get_day_span(self._day)
        day_minutes = MINUTES_PER_DAY - self._count_unmeasured_minutes(day_span)
        change = sum(map(self._sum_audience, forecasts)) - self._audience_before
        known_texts = {p.text for forecast in self._forecasts for p in forecast.problems}
        new_problems = dict.fromkeys(
            problem.text
            for forecast in forecasts
            for problem in forecast.problems
            if problem.kind not in ("gap", "successor") and problem.text not in known_texts
        )
        cause = self.disruption.airing
        pairs = [(change.old, change.new) for change in recovery.changes]
        pairs += [(old, cause) for old in self.project.plan.find_airings({cause.id})]
        unmeasured_minutes = sum(
            self._count_unmeasured_minutes((new.start, new.end))
            - self._count_unmeasured_minutes((old.start, old.end))
            for old, new in pairs
            if new
        )
        return RecoveryEvaluation(
            project.plan,
            change / (day_minutes or MINUTES_PER_DAY),
            tuple(new_problems),
            max(unmeasured_minutes, 0),
            spare_repeats,
        )

    def _score_harm(self, recovery: Recovery) -> int:
        """Count the open time, and each loss that viewers would notice."""
        score = 2 * (recovery.open_minutes > MAX_JUNCTION_MINUTES)
        for change in recovery.losses:
            old, title = change.old, self.project.catalogue.get(change.old.title)
            if change.lost_minutes > _MAX_UNNOTICED_LOSS * old.minutes:
                is_repeat = old.lag is not None or (old.premiere is False and not old.run)
                is_news = title is not None and is_news_or_event(title)
                score += 1 + (not is_repeat) + 2 * (is_news or old.locked)
        return score

    def _settle_spare_repeats(self, recovery: Recovery, plan: Plan) -> tuple[Airing, ...]:
        """Return the repeats that `recovery` makes stale in `plan`, detached from their runs."""
        if not any(change.old.run and not change.new for change in recovery.changes):
            return ()
        clock = self.project.channel.clock
        span = clock.get_day_span(self._day, _MAX_REPEAT_DAYS)
        old_ids, new_ids = (
            {problem.airing_ids[0] for problem in find_stale_repeats(version, span, clock)}
            for version in (self.project.plan, plan)
        )
        return tuple(
            airing.replace_title("")
            if self._opens_spare_repeats and not airing.locked
            else airing.detach_from_run()
            for airing in plan.find_airings(new_ids - old_ids)
        )

    @cached_property
    def _audience_before(self) -> float:
        return sum(map(self._sum_audience, self._forecasts))

    def _sum_audience(self, forecast: WeekForecast) -> float:
        """Return the week's sum of projected rating × measured minutes."""
        if forecast.projection is None:
            return 0.0 if forecast.forecaster else np.nan
        minutes = [
            airing.minutes - self._count_unmeasured_minutes((airing.start, airing.end))
            for airing in forecast.airings
        ]
        ratings = self._list_ratings(forecast)
        return float(np.nansum(np.multiply(ratings, minutes)))

    def _list_ratings(self, forecast: WeekForecast) -> list[float]:
        """Return the airings' projections. An overrunning one keeps its original projection, which
        `WeekForecast` ensures only in a drafted slot.
        """
        ratings = _map_ratings(forecast)
        cause_id = self.disruption.airing.id
        if cause_id in ratings:
            ratings[cause_id] = _map_ratings(self._forecasts[0])[cause_id]
        return list(ratings.values())

    def _count_unmeasured_minutes(self, span: Span) -> int:
        parts = subtract_spans(span, self._measured_spans)
        return sum((end - start) // MINUTE for start, end in parts)


def _map_ratings(forecast: WeekForecast) -> dict[int, float]:
    """Map airing ids to their projections, in time order."""
    if forecast.projection is None:
        return {}
    ids = (airing.id for airing in forecast.airings)
    return dict(zip(ids, forecast.projection["projected"].tolist(), strict=True))


def _list_measured_spans(channel: Channel, first_day: date, day_count: int) -> list[Span]:
    days = (first_day + timedelta(offset) for offset in range(day_count))
    return [span for day in days for span in channel.get_measured_spans(day)]
