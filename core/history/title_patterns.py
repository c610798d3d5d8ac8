"""Per-title airing patterns inferred from the history, and the default rules derived from them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from daypart.core.history.title_slots import TitleSlots, infer_title_slots
from daypart.core.schedule.catalogue import Catalogue, Title
from daypart.core.schedule.clock import MINUTES_PER_DAY, BroadcastClock, format_clock_time
from daypart.core.schedule.possible_matches import get_possible_matches
from daypart.core.schedule.rules import NO_RULE, Hold, PlanningRules, TimeWindow, TitleRule
from daypart.core.text import format_date

RECENT_WEEKS = 13
_MIN_REGULAR_WEEKS = 3
_START_TOLERANCE_MINUTES = 20
"""As-run starts within this distance belong to the same slot."""
_WINDOW_MARGIN_MINUTES = 60
"""Margin added to both ends of a title's past airing times to give its allowed window."""

_NEWS_PATTERN = re.compile(
    r"\bnews|nieuws|journaal|\bjournal\b|nachrichten|tagesschau|noticia|telediario|telegiornale"
    r"|wiadomości|nyheter|новини|новости|חדשות|أخبار|新聞|新闻|ニュース|뉴스",
    re.IGNORECASE,
)
_TOPICAL_PATTERN = re.compile(r"sport|event|\blive\b|information|current affairs", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class TitlePattern:
    last_aired: date
    week_count: int = 0
    """Number of recent weeks in which it aired. The fields below describe those weeks."""
    per_week: int = 0
    per_day: int = 0
    """`per_week` and `per_day` are the maximum airing counts."""
    hours: TimeWindow = TimeWindow()  # noqa: RUF009
    minute: int = 0
    """Most frequent start, as a broadcast minute."""
    weekday_count: int = 0
    """Number of weekdays on which it usually starts at `minute`."""
    is_fixture: bool = False
    recent_slots: tuple[tuple[int, int], ...] = ()
    """(start in minutes from Monday 00:00, length) of each airing."""
    slots: TitleSlots | None = None
    """From the whole history."""

    @property
    def is_regular(self) -> bool:
        return self.week_count >= _MIN_REGULAR_WEEKS

    @property
    def is_weekly(self) -> bool:
        """Whether it has aired in most of the recent weeks."""
        return 2 * self.week_count > RECENT_WEEKS

    @property
    def is_strip(self) -> bool:
        return self.weekday_count >= 3

    def __str__(self) -> str:
        if not (self.is_regular or self.is_strip):
            return f"Last aired {format_date(self.last_aired)}"
        kind = "Fixture" if self.is_fixture else "Strip" if self.is_strip else "Weekly"
        days = f", {self.weekday_count} days a week" * (self.weekday_count > 1)
        return f"{kind} at {format_clock_time(self.minute)}{days}"


TitlePatterns = Mapping[str, TitlePattern]


def infer_title_patterns(
    own_history: pd.DataFrame, clock: BroadcastClock
) -> dict[str, TitlePattern]:
    """Return the airing pattern of every title in `own_history`."""
    if own_history.empty:
        return {}
    days = clock.get_broadcast_days(own_history["start"]).astype(np.int64)
    weeks = clock.get_week_starts(own_history["start"]).astype(np.int64)
    last_days = pd.Series(days).groupby(own_history["title"].to_numpy()).max()
    title_slots = infer_title_slots(own_history, clock)
    patterns = {
        str(name): TitlePattern(_to_date(day), slots=title_slots[str(name)])
        for name, day in last_days.items()
    }
    is_recent = weeks > weeks.max() - 7 * RECENT_WEEKS
    recent, days, weeks = own_history[is_recent], days[is_recent], weeks[is_recent]
    starts, lengths = clock.get_broadcast_minutes(recent["start"]), recent["minutes"].to_numpy()
    ratings, genres = recent["rating"].to_numpy(), recent["genre"].to_numpy()
    week_minutes = clock.get_weekdays(recent["start"]) * MINUTES_PER_DAY + starts
    total_weeks = max(int(days.max() - days.min() + 1) // 7, 1)
    median_rating, upper_quartile = np.nanquantile(ratings, [0.5, 0.75])
    for key, rows in recent.groupby("title").indices.items():
        name = str(key)
        minute, in_slot = _find_modal_start(starts[rows])
        slot_rows = np.asarray(rows)[in_slot]
        slot_weeks = len(np.unique(weeks[slot_rows]))
        per_weekday = np.bincount(np.unique(days[slot_rows]) % 7)
        pattern = TitlePattern(
            patterns[name].last_aired,
            week_count=len(np.unique(weeks[rows])),
            per_week=int(np.unique(weeks[rows], return_counts=True)[1].max()),
            per_day=int(np.unique(days[rows], return_counts=True)[1].max()),
            hours=_compute_window(starts[rows], lengths[rows]),
            minute=minute,
            weekday_count=int((2 * per_weekday >= slot_weeks).sum()),
            recent_slots=tuple(
                zip(week_minutes[rows].tolist(), map(round, lengths[rows].tolist()), strict=True)
            ),
            slots=title_slots[name],
        )
        # An anchor keeps its slot in nearly every week and rates above the channel's typical level.
        is_steady = slot_weeks >= max(0.85 * total_weeks, _MIN_REGULAR_WEEKS)
        is_anchor = is_steady and np.median(ratings[slot_rows]) >= (
            median_rating if pattern.is_strip else upper_quartile
        )
        is_news = bool(_NEWS_PATTERN.search(f"{name} {genres[rows[-1]]}"))
        patterns[name] = replace(pattern, is_fixture=bool(is_anchor) or is_news)
    return patterns


def is_topical(title: Title) -> bool:
    """Return whether the title's genre is news, sport or an event, which cannot be repeated
    later.
    """
    return bool(_TOPICAL_PATTERN.search(title.genre) or _NEWS_PATTERN.search(title.genre))


def has_news_name(title: Title) -> bool:
    return bool(_NEWS_PATTERN.search(title.name))


def infer_title_rule(title: Title, pattern: TitlePattern | None) -> TitleRule:
    """Return the rule that `pattern` implies, omitting limits that the catalogue entry sets
    explicitly.
    """
    is_regular = pattern is not None and pattern.is_regular
    hold: Hold = "on air" if title.is_numbered else "free"
    # A planned one-off is probably a deliberately scheduled event.
    is_event = not (is_regular or title.is_numbered) and (
        (title.source == "history" and not title.allows_reruns) or is_topical(title)
    )
    if (pattern and pattern.is_fixture) or (is_event and not (pattern and pattern.is_strip)):
        hold = "fixed"
    if pattern is None or not (is_regular or pattern.is_strip):
        return TitleRule(hold)
    return TitleRule(
        hold,
        per_week=None if title.has_run_limit else pattern.per_week,
        per_day=pattern.per_day,
        hours=None if title.has_hours_limit else pattern.hours,
    )


def add_inferred_rules(
    rules: PlanningRules,
    patterns: TitlePatterns,
    catalogue: Catalogue,
    *,
    infers_hours: bool = True,
) -> PlanningRules:
    """Return `rules` with each title's unset limits filled in by inference.

    Without `infers_hours`, a catalogue title that is not a series is not kept to its usual hours.
    """
    titles, possible_matches = dict(rules.titles), get_possible_matches(catalogue)
    for name, title in catalogue.items():
        explicit, inferred = rules.get_title_rule(name), infer_title_rule(title, patterns.get(name))
        if not (infers_hours or title.is_numbered or title.source == "history"):
            inferred = replace(inferred, hours=None)
        if name in possible_matches and title.source == "history":
            # Its limits are unknown, so the planner must not move it.
            inferred = replace(inferred, hold="fixed")
        titles[name] = inferred
        if explicit != NO_RULE:
            titles[name] = TitleRule(
                explicit.hold or inferred.hold,
                inferred.per_week if explicit.per_week is None else explicit.per_week,
                inferred.per_day if explicit.per_day is None else explicit.per_day,
                explicit.hours or inferred.hours,
            )
    return replace(rules, titles=titles)


def _find_modal_start(starts: NDArray[np.int64]) -> tuple[int, NDArray[np.bool_]]:
    """Return the start near which most `starts` lie, and a mask of those starts."""
    ordered = np.sort(starts)
    neighbour_counts = np.searchsorted(ordered, ordered + _START_TOLERANCE_MINUTES, "right")
    neighbour_counts -= np.searchsorted(ordered, ordered - _START_TOLERANCE_MINUTES)
    in_slot = np.abs(starts - ordered[neighbour_counts.argmax()]) <= _START_TOLERANCE_MINUTES
    return int(np.sort(starts[in_slot])[in_slot.sum() // 2]), in_slot


def _compute_window(starts: NDArray[np.int64], lengths: NDArray[np.float64]) -> TimeWindow:
    start = (int(starts.min()) - _WINDOW_MARGIN_MINUTES) // 30 * 30
    end = -(-(int((starts + lengths).max()) + _WINDOW_MARGIN_MINUTES) // 30) * 30
    return (
        TimeWindow()
        if end - start >= MINUTES_PER_DAY
        else TimeWindow(start % MINUTES_PER_DAY, end % MINUTES_PER_DAY)
    )


def _to_date(days_since_1970: int) -> date:
    return date.fromordinal(date(1970, 1, 1).toordinal() + int(days_since_1970))
