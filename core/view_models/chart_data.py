"""Chart curves and the time axis. Times are minutes from the start of the broadcast week."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from daypart.core.array_types import FloatArray
from daypart.core.reports.aired_week import AiredWeek
from daypart.core.schedule.clock import MINUTE, MINUTES_PER_DAY, Span
from daypart.core.schedule.plan import Airing
from daypart.core.services.week_forecast import WeekForecast

CurveRole = Literal["genre", "plan", "reference", "competitor", "range", "shortfall"]


@dataclass(frozen=True, eq=False)
class ChartCurve:
    """One value per time interval, in order. NaN is a gap."""

    name: str
    role: CurveRole
    starts: FloatArray
    ends: FloatArray
    values: FloatArray
    lows: FloatArray | None = None
    """Lower bounds. If set, the curve is a band from `lows` to `values`."""
    notes: Sequence[str] = ()
    """Description of the programme in each interval."""
    hue: int = 0
    is_estimated: NDArray[np.bool_] | None = None
    """True where the value is not based on measured ratings."""
    observations: FloatArray | None = None
    """The measured values that `values` were fitted to, drawn as dots. NaN where there is none."""

    def find_interval(self, minute: float) -> int | None:
        """Return the index of the interval containing `minute`, or None if it has no value."""
        index = int(np.searchsorted(self.starts, minute, "right")) - 1
        has_value = index >= 0 and minute < self.ends[index] and not np.isnan(self.values[index])
        return index if has_value else None


@dataclass(frozen=True, eq=False)
class ChartData:
    title: str
    unit: str
    curves: Sequence[ChartCurve] = ()
    bounds: tuple[float, float] | None = None
    """Range of the value axis. None means from zero to the largest visible value."""
    caveat: str = ""
    """Note on the estimate used instead of data, or on why the chart is empty."""
    format_value: Callable[[float], str] = field(default="{:.1f}".format)
    audience_scale: float | None = None
    """The audience of one unit of value. If set, the chart has a second axis in audience."""
    format_audience: Callable[[float], str] = field(default="{:.1f}".format)

    def format_note(self, curve: ChartCurve, index: int) -> str:
        """Return the programme in interval `index` of `curve`, or the basis of its value."""
        if curve.is_estimated is not None and curve.is_estimated[index]:
            return "a guess: never aired at this hour"
        if curve.observations is not None and curve.observations[index] >= 0:
            audience = curve.observations[index] * (self.audience_scale or 1)
            return f"measured {self.format_audience(audience)}"
        return curve.notes[index] if curve.notes else ""

    def format_reading(self, curve: ChartCurve, minute: float) -> str:
        """Format the value of `curve` at `minute`, or return ""."""
        index = curve.find_interval(minute)
        if index is None:
            return ""
        value = self.format_value(curve.values[index])
        if self.audience_scale:
            return f"{value} ({self.format_audience(curve.values[index] * self.audience_scale)})"
        if curve.lows is None:
            return value
        if curve.role == "shortfall":
            return self.format_value(curve.values[index] - curve.lows[index])
        return f"{self.format_value(curve.lows[index])}–{value}"


@dataclass(frozen=True)
class TimeAxis:
    """Consecutive days, each cropped to the same hours so that unmeasured time takes no space."""

    week_start: datetime
    first_day_index: int = 0
    day_count: int = 7
    start_minute: int = 0
    end_minute: int = MINUTES_PER_DAY
    """`start_minute` and `end_minute` are offsets from the start of the broadcast day."""

    def to_fractions(self, minutes: FloatArray) -> FloatArray:
        """Convert `minutes` to fractions of the axis. Values outside [0, 1] are on other days."""
        day, day_minute = np.divmod(minutes, MINUTES_PER_DAY)
        within = (day_minute - self.start_minute) / (self.end_minute - self.start_minute)
        within = np.minimum(np.maximum(within, 0), 1)
        return np.asarray((day - self.first_day_index + within) / self.day_count)

    def get_minute_at(self, fraction: float) -> int:
        day, within = divmod(min(max(fraction, 0), 1 - 1e-9) * self.day_count, 1)
        return int(
            (self.first_day_index + day) * MINUTES_PER_DAY
            + self.start_minute
            + within * (self.end_minute - self.start_minute)
        )

    def is_visible(self, minute: int) -> bool:
        day, day_minute = divmod(minute, MINUTES_PER_DAY)
        return (
            0 <= day - self.first_day_index < self.day_count
            and self.start_minute <= day_minute < self.end_minute
        )

    def get_hour_ticks(self, interval_hours: int) -> range:
        """Return the offsets within a day at which the clock hour is a multiple of
        `interval_hours`.
        """
        opening = self.week_start.hour * 60 + self.week_start.minute + self.start_minute
        return range(
            self.start_minute + -opening % (interval_hours * 60),
            self.end_minute,
            interval_hours * 60,
        )

    def to_minute(self, local_time: datetime) -> int:
        return (local_time - self.week_start) // MINUTE

    def to_datetime(self, minute: int) -> datetime:
        return self.week_start + minute * MINUTE


def create_time_axis(
    week_forecast: WeekForecast,
    day: date | None = None,
    other_forecast: WeekForecast | AiredWeek | None = None,
) -> TimeAxis:
    """Return an axis for the week or for `day`, covering its measured hours, and the airings of
    both `week_forecast` and `other_forecast`.
    """
    channel, week = week_forecast.project.channel, week_forecast.span[0]
    clock, days = channel.clock, channel.clock.get_week_days(week_forecast.week)
    airings = week_forecast.airings + (other_forecast.airings if other_forecast else ())

    def list_spans(days: list[date], airings: Iterable[Airing]) -> list[Span]:
        measured = [span for day in days for span in channel.get_measured_spans(day)]
        return measured + [(airing.start, airing.end) for airing in airings]

    spans = []
    if day is not None and day in days:
        day_start, day_end = clock.get_day_span(day)
        spans = list_spans([day], (a for a in airings if day_start <= a.start < day_end))
    spans = spans or list_spans(days, airings)
    intervals = [
        ((start - week) // MINUTE % MINUTES_PER_DAY, (end - start) // MINUTE)
        for start, end in spans
    ]
    start_minute = min((start for start, _ in intervals), default=0)
    end_minute = min(
        max((start + minutes for start, minutes in intervals), default=MINUTES_PER_DAY),
        MINUTES_PER_DAY,
    )
    first, day_count = (0, 7) if day is None else ((day - week_forecast.week).days % 7, 1)
    return TimeAxis(
        week,
        first,
        day_count,
        start_minute // 30 * 30,
        max(-(-end_minute // 30) * 30, start_minute + 1),
    )
