"""The planning rules stored in a project, with their display text and validation."""

from dataclasses import dataclass, field
from typing import Literal

from daypart.core.errors import DaypartError
from daypart.core.schedule.clock import DAY_NAMES, MINUTES_PER_DAY, format_clock_time

Objective = Literal["rating", "profit"]
LimitPeriod = Literal["week", "month", "season"]
"""The period over which a budget or quota holds. A season is a calendar quarter."""
Hold = Literal["fixed", "on air", "free"]
"""The planner may not change the title (fixed), may move it (on air), or may also remove it
(free).
"""

EVERY_DAY = frozenset(range(7))


@dataclass(frozen=True, slots=True)
class TimeWindow:
    """A daily time window in minutes after midnight. It may wrap; `start == end` means all day."""

    start: int = 0
    end: int = 0

    @property
    def length(self) -> int:
        return (self.end - self.start) % MINUTES_PER_DAY or MINUTES_PER_DAY

    def contains_airing(self, minute: int, minutes: int) -> bool:
        """Return whether an airing of `minutes` starting at `minute` lies entirely in the
        window.
        """
        return (
            self.length == MINUTES_PER_DAY
            or (minute - self.start) % MINUTES_PER_DAY + minutes <= self.length
        )

    def count_overlap(self, minute: int, minutes: int) -> int:
        """Return the overlap in minutes with an airing of `minutes` starting at `minute`."""
        return self._count_minutes_before(minute + minutes) - self._count_minutes_before(minute)

    def _count_minutes_before(self, minute: int) -> int:
        days, offset = divmod(minute - self.start, MINUTES_PER_DAY)
        return days * self.length + min(offset, self.length)

    def __str__(self) -> str:
        if self.length == MINUTES_PER_DAY:
            return "all day"
        return f"{format_clock_time(self.start)}–{format_clock_time(self.end)}"


@dataclass(frozen=True, slots=True)
class Daypart:
    name: str = ""
    hours: TimeWindow = TimeWindow()
    price: float = 0.0
    """Revenue per advertising minute per unit of rating."""
    break_minutes: float = 12.0
    """Advertising minutes per hour."""


DEFAULT_DAYPARTS = (
    Daypart("Morning", TimeWindow(360, 720)),
    Daypart("Afternoon", TimeWindow(720, 1020)),
    Daypart("Early evening", TimeWindow(1020, 1140)),
    Daypart("Prime time", TimeWindow(1140, 1380)),
    Daypart("Night", TimeWindow(1380, 360)),
)


@dataclass(frozen=True, slots=True)
class Quota:
    """A genre's share, in per cent, of a daypart's time over each `period`."""

    genre: str = ""
    daypart: str = ""
    """Empty for the whole day."""
    min_percent: float = 0.0
    max_percent: float = 100.0
    period: LimitPeriod = "week"

    def __str__(self) -> str:
        limits = [f"at least {self.min_percent:g}%"] * (self.min_percent > 0)
        limits += [f"at most {self.max_percent:g}%"] * (self.max_percent < 100)
        share = " and ".join(limits) or "any share"
        if not self.daypart:
            return f"{self.genre} takes {share} of the {self.period}"
        period_text = f" over a {self.period}" * (self.period != "week")
        return f"{self.genre} takes {share} of {self.daypart}{period_text}"


@dataclass(frozen=True, slots=True)
class Watershed:
    """The window to which a genre is restricted."""

    genre: str = ""
    hours: TimeWindow = TimeWindow(1260, 330)


@dataclass(frozen=True, slots=True)
class CertificateWatershed:
    """The window to which an age certificate is restricted; see `find_certificate_hours`."""

    certificate: str = "12"
    hours: TimeWindow = TimeWindow(1200, 330)


DEFAULT_CERTIFICATE_WATERSHEDS = (
    CertificateWatershed("15", TimeWindow(1260, 330)),
    CertificateWatershed("16", TimeWindow(1320, 330)),
    CertificateWatershed("18", TimeWindow(1380, 330)),
)


@dataclass(frozen=True, slots=True)
class Junction:
    """A time that no programme may run across."""

    minute: int = 1200
    days: frozenset[int] = EVERY_DAY
    """Broadcast weekdays."""

    def __str__(self) -> str:
        day_names = ", ".join(DAY_NAMES[day][:3] for day in sorted(self.days))
        days_text = "every day" if self.days == EVERY_DAY else day_names
        return f"{format_clock_time(self.minute)} {days_text}"


@dataclass(frozen=True, slots=True)
class TitleRule:
    """Limits on one title. A field that is None is inferred from the history."""

    hold: Hold | None = None
    per_week: int | None = None
    per_day: int | None = None
    hours: TimeWindow | None = None


NO_RULE = TitleRule()


@dataclass(frozen=True, slots=True)
class PlanningRules:
    objective: Objective = "rating"
    max_change: float = 10.0
    """The per cent of airtime that a proposal may change. Filling open time is not counted."""
    budget: float | None = None
    """Maximum programme cost per week. Each airing costs its title's `cost`."""
    repeat_gap: int = 0
    """Minutes from the end of a premiere to its first repeat."""
    rest_days: int = 28
    """Minimum days between planned airings of a film or other single programme."""
    dayparts: tuple[Daypart, ...] = DEFAULT_DAYPARTS
    quotas: tuple[Quota, ...] = ()
    watersheds: tuple[Watershed, ...] = ()
    junctions: tuple[Junction, ...] = ()
    titles: dict[str, TitleRule] = field(default_factory=dict)
    certificate_watersheds: tuple[CertificateWatershed, ...] = DEFAULT_CERTIFICATE_WATERSHEDS
    monthly_budget: float | None = None
    season_budget: float | None = None

    @property
    def budgets(self) -> dict[LimitPeriod, float]:
        """The budgets that are set."""
        amounts: dict[LimitPeriod, float | None] = {
            "week": self.budget,
            "month": self.monthly_budget,
            "season": self.season_budget,
        }
        return {period: amount for period, amount in amounts.items() if amount is not None}

    def get_title_rule(self, title: str) -> TitleRule:
        return self.titles.get(title, NO_RULE)

    def get_daypart_window(self, daypart: str) -> TimeWindow:
        return next((part.hours for part in self.dayparts if part.name == daypart), TimeWindow())


def is_same_genre(first: str, second: str) -> bool:
    return first.casefold() == second.casefold()


def validate_rules(rules: PlanningRules) -> None:
    """Raise `DaypartError` if `rules` is malformed. The planner checks feasibility."""
    names = [part.name for part in rules.dayparts]
    if not all(names):
        raise DaypartError("Every daypart needs a name.")
    if duplicates := [name for name in names if names.count(name) > 1]:
        raise DaypartError(f"Two dayparts are called {duplicates[0]}.")
    if not all([*(q.genre for q in rules.quotas), *(w.genre for w in rules.watersheds)]):
        raise DaypartError("A quota or a watershed needs a genre. Give the titles theirs first.")
    certificates = [row.certificate.casefold() for row in rules.certificate_watersheds]
    if not all(certificates):
        raise DaypartError("Every row under Certificates needs a certificate, such as 16.")
    if duplicates := [name for name in certificates if certificates.count(name) > 1]:
        raise DaypartError(f"The certificate {duplicates[0]} has two watersheds.")
    for quota in rules.quotas:
        if quota.daypart and quota.daypart not in names:
            raise DaypartError(f"The quota for {quota.genre} needs the daypart {quota.daypart}.")
        if quota.min_percent > quota.max_percent:
            raise DaypartError(f"No {quota.period} can keep the quota that {quota}.")
    if not all(junction.days for junction in rules.junctions):
        raise DaypartError("A junction needs at least one day.")
