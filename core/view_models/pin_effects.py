"""What the expert's pins do to a week's projection, and whether any week measured the result."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import numpy as np

from daypart.core.reports.rating_timeline import divide
from daypart.core.reports.ratings_index import get_ratings_index, to_timeline_minutes
from daypart.core.schedule.clock import MINUTES_PER_DAY, MINUTES_PER_WEEK
from daypart.core.schedule.plan import Airing
from daypart.core.services.week_forecast import WeekForecast

_HISTORY_WEEKS = 52
_TOLERANCE = 1.1
"""An hour is flagged if the pins move it by this ratio, and it is this ratio outside the range."""
_FAR_RATIO = 1.5


@dataclass(frozen=True)
class ExtrapolatedHour:
    """An hour of the weekdays or the weekend whose mean projection is outside all weekly means."""

    starts: tuple[datetime, ...]
    day_type: str
    projected: float
    limit: float
    """The highest or lowest weekly mean measured, whichever `projected` passes."""

    def overlaps_airing(self, airing: Airing) -> bool:
        return any(s < airing.end and airing.start < s + timedelta(hours=1) for s in self.starts)


@dataclass(frozen=True)
class PinEffect:
    pinned: WeekForecast
    unpinned: WeekForecast

    def format_change(self, subject: str) -> str:
        """Compare the week's mean rating with and without the pins, which `subject` names."""
        format_rating = self.pinned.project.channel.format_rating
        before, after = self.unpinned.mean_rating, self.pinned.mean_rating
        if not before > 0:
            return f"With {subject}: this week has no projection to compare."
        changes = np.nan_to_num(self.pinned.minute_ratings - self.unpinned.minute_ratings)
        minute = int(np.abs(changes).argmax())
        if np.isclose(changes[minute] / before, 0, atol=1e-4):
            return f"With {subject}, this week's projected ratings do not change."
        start = self.pinned.span[0] + timedelta(minutes=minute)
        return (
            f"With {subject}, the week's rating goes from {format_rating(before)} to "
            f"{format_rating(after)} ({after / before - 1:+z.1%}); the largest change is "
            f"{format_rating(changes[minute], signed=True)}, at {start:%H:%M}."
        )

    def format_warning(self, airing: Airing | None = None) -> str:
        """Describe the most extrapolated hour, of the week or of `airing`, or return ""."""
        hours = self.find_extrapolated_hours()
        hours = [hour for hour in hours if airing is None or hour.overlaps_airing(airing)]
        if not hours:
            return ""
        hour = max(hours, key=lambda hour: abs(hour.projected - hour.limit))
        low, high = sorted((hour.projected, hour.limit))
        side, extreme = ("above", "best") if hour.projected > hour.limit else ("below", "worst")
        format_rating = self.pinned.project.channel.format_rating
        return (
            f"Pinned {'far ' * (high >= _FAR_RATIO * low)}{side} anything measured: "
            f"{format_rating(hour.projected)} on {hour.day_type} at {hour.starts[0]:%H:%M}, where "
            f"the {extreme} week averaged {format_rating(hour.limit)}."
        )

    def find_extrapolated_hours(self) -> list[ExtrapolatedHour]:
        """Return the hours that the pins put outside the weekly means of the last rated year."""
        project, week_start = self.pinned.project, self.pinned.span[0]
        clock = project.channel.clock
        ratings = get_ratings_index(project).get_channel(project.channel.name)
        if ratings.period is None:
            return []
        last_week = clock.get_day_span(clock.get_week_start(ratings.period.last_day))[0]
        offsets = np.arange(0, MINUTES_PER_WEEK, 60).reshape(7, 24)
        lags = MINUTES_PER_WEEK * np.arange(_HISTORY_WEEKS)[:, None, None]
        past_starts = to_timeline_minutes(np.datetime64(last_week)) + offsets - lags
        days = clock.get_week_days(self.pinned.week)
        is_weekend = np.array([day.weekday() in clock.weekend for day in days])
        hours = []
        for day_type, mask in (("weekdays", ~is_weekend), ("weekends", is_weekend)):
            starts = past_starts[:, mask]
            measured = ratings.timeline.get_mean_rating(starts, starts + 60, axis=1)
            after, before = (
                _compute_hourly_means(week.minute_ratings.reshape(7, MINUTES_PER_DAY)[mask])
                for week in (self.pinned, self.unpinned)
            )
            highest, lowest = np.fmax.reduce(measured), np.fmin.reduce(measured)
            is_above = after > _TOLERANCE * np.maximum(highest, before)
            is_below = after * _TOLERANCE < np.minimum(lowest, before)
            hours += [
                ExtrapolatedHour(
                    tuple(week_start + timedelta(minutes=m) for m in offsets[mask, hour].tolist()),
                    day_type,
                    float(after[hour]),
                    float((highest if is_above[hour] else lowest)[hour]),
                )
                for hour in np.flatnonzero(is_above | is_below)
            ]
        return hours


def compute_pin_effect(week_forecast: WeekForecast, keys: Collection[str]) -> PinEffect:
    """Compare `week_forecast` with the same week without the pins `keys`."""
    project = week_forecast.project
    unpinned = replace(project, expert_settings=project.expert_settings.remove_pins(keys))
    return PinEffect(week_forecast, replace(week_forecast, project=unpinned))


def format_pin_warning(week_forecast: WeekForecast, airing: Airing | None = None) -> str:
    """Return a warning if the pins put the week, or `airing`, beyond anything measured, else ""."""
    pins = week_forecast.project.expert_settings.pins
    return compute_pin_effect(week_forecast, pins).format_warning(airing) if pins else ""


def _compute_hourly_means(minute_ratings: np.ndarray) -> np.ndarray:
    """Return the mean of a (day, minute) array for each hour; NaN if it has no rating."""
    by_hour = minute_ratings.reshape(len(minute_ratings), 24, 60)
    return divide(np.nansum(by_hour, axis=(0, 2)), np.isfinite(by_hour).sum(axis=(0, 2)))
