"""Per-title arrays that say which titles may be placed in a week, when, and how often."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from daypart.core.array_types import BoolArray, IntArray
from daypart.core.history.title_patterns import is_topical
from daypart.core.planning.model.licence_availability import (
    UNLIMITED,
    LicenceAvailability,
    build_licence_availability,
)
from daypart.core.planning.problem import PlanningProblem
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.clock import MINUTES_PER_DAY
from daypart.core.schedule.plan import EpisodePosition
from daypart.core.schedule.possible_matches import get_possible_matches
from daypart.core.schedule.rest_periods import list_rested_transmissions
from daypart.core.schedule.rule_checker import get_allowed_windows, get_placement_error
from daypart.core.schedule.seasons import (
    count_known_episodes,
    find_next_position,
    get_first_position,
)


@dataclass(frozen=True, eq=False)
class TitleAvailability:
    """One row for every title that is in the week or may be added to it."""

    titles: list[Title]
    row_by_name: dict[str, int]
    licences: LicenceAvailability
    start_positions: list[EpisodePosition]
    """The episode at which a new run would start."""
    is_offered: BoolArray
    """Whether it may be newly placed, as a single programme or as the start of a series."""
    is_series: BoolArray
    is_repeat: BoolArray
    """Whether a new airing of it would be a repeat."""
    episodes_left: IntArray
    current_count: IntArray
    """Number of its airings in the current week."""
    per_week: IntArray
    per_day: IntArray
    allowed_days: BoolArray
    """By (title, day of the week), whether it is past its rest period."""
    window_starts: IntArray
    window_lengths: IntArray
    """By (title, window), the minutes of each time window that must contain the airing."""
    slot_lengths: IntArray
    """By title, the fields of its `SlotLength`."""

    def build_allowed_mask(
        self, title_rows: IntArray, starts: IntArray, minutes: IntArray, day_start: int
    ) -> BoolArray:
        """Return a (title, slot) mask of allowed days and hours. `starts` are week minutes."""
        allowed = self.allowed_days[title_rows][:, starts // MINUTES_PER_DAY]
        allowed &= self.licences.build_allowed_mask(title_rows, starts, minutes)
        for window_starts, window_lengths in zip(
            self.window_starts[title_rows].T, self.window_lengths[title_rows].T, strict=True
        ):
            if len(restricted_rows := np.flatnonzero(window_lengths < MINUTES_PER_DAY)):
                window_offsets = (
                    starts + day_start - window_starts[restricted_rows, None]
                ) % MINUTES_PER_DAY
                allowed[restricted_rows] &= (
                    window_offsets + minutes <= window_lengths[restricted_rows, None]
                )
        return allowed


def build_title_availability(problem: PlanningProblem) -> TitleAvailability:
    clock, (week_start, week_end) = problem.channel.clock, problem.span
    days = clock.get_week_days(problem.week)
    airing_counts = problem.airing_counts
    week_counts = Counter({name: count for (name, day), count in airing_counts.items() if not day})
    earlier_counts, later_counts = Counter[str](), Counter[str]()
    other_air_dates: dict[str, list[date]] = defaultdict(list)
    next_positions: dict[str, EpisodePosition] = {}
    for airing in problem.plan.airings:
        if not week_start <= airing.start < week_end:
            (earlier_counts if airing.start < week_start else later_counts)[airing.title] += 1
            other_air_dates[airing.title].append(clock.get_broadcast_day(airing.start))
        if airing.episode and airing.lag is None:
            next_positions[airing.title] = EpisodePosition(airing.season, airing.episodes.stop)
    reserved_titles = {airing.title for airing in problem.plan.airings if airing.live}
    reserved_titles |= {
        name
        for run in problem.plan.runs.values()
        for name in run.series[1:]
        if not earlier_counts[name]
    }

    catalogue_names = [name for name, title in problem.catalogue.items() if title.is_licensed]
    titles = [problem.get_title(name) for name in dict.fromkeys([*week_counts, *catalogue_names])]
    unconfirmed_counts = _count_unconfirmed_airings(problem)
    flags, counts, allowed_days = [], [], []
    positions = [_get_start_position(title, next_positions.get(title.name)) for title in titles]
    licences = build_licence_availability(problem, titles, positions)
    for row, (title, position) in enumerate(zip(titles, positions, strict=True)):
        name, title_pattern = title.name, problem.title_patterns.get(title.name)
        user_rule = problem.rules.get_title_rule(name)
        rule = problem.effective_rules.get_title_rule(name)
        is_single = not title.is_numbered and rule.per_day is None and user_rule.per_week is None
        per_week = (1 if is_single else UNLIMITED) if rule.per_week is None else rule.per_week
        # Films that share a name, or a film and its night repeats, can look like a regular title.
        if (
            title.source == "history"
            and (user_rule.per_week, user_rule.per_day) == (None, None)
            and not problem.kinds.get_title_kind(title).is_series
        ):
            is_single, per_week = True, 1
        per_day = rule.per_day if rule.per_day is not None else UNLIMITED
        # An inferred limit prevents new airings but never removes an existing one.
        if user_rule.per_week is None:
            per_week = max(per_week, week_counts[name])
        if user_rule.per_day is None and name in week_counts:
            per_day = max(per_day, *(airing_counts[name, day] for day in days))
        per_week = min(
            per_week, licences.airings_left[row], unconfirmed_counts.get(name, UNLIMITED)
        )
        air_dates = [
            *other_air_dates.get(name, ()),
            *([title_pattern.last_aired] if title_pattern else ()),
        ]
        episodes = UNLIMITED
        if title.is_numbered and not title.continuing:
            episodes = count_known_episodes(title, position)
        episodes = min(episodes, licences.episodes_left[row])
        is_offered = (
            title.is_licensed
            and title.minutes > 0
            and name not in unconfirmed_counts
            and name not in reserved_titles
            and not (title.is_numbered and (week_counts[name] or later_counts[name]))
            and not (is_single and air_dates and is_topical(title))
            and not (rule.hold == "fixed" and (air_dates or week_counts[name] or user_rule.hold))
            and min(per_week, per_day, episodes) > 0
        )
        is_repeat = bool(air_dates) and not title.is_numbered
        flags.append((is_offered, title.is_numbered, is_repeat))
        counts.append((episodes, week_counts[name], per_week, per_day))
        is_restart = title.allows_reruns and title.is_numbered and position.episode == 1
        must_rest = (is_single or is_restart) and not week_counts[name]
        if week_counts[name] and list_rested_transmissions(name, problem.ledger, problem.rules):
            must_rest = True
            # Two airings in the week stay on their days, since a move could shorten the rest.
            air_dates += days * (week_counts[name] > 1)
        rest = timedelta(problem.rules.rest_days if must_rest else 0)
        allowed_days.append(
            [all(abs(day - other) >= rest for other in air_dates) for day in days]
            if rest
            else [True] * 7
        )
        if problem.other_plans:
            # A title gains no day on which another own channel has it.
            allowed_days[-1] = [
                is_allowed
                and (airing_counts[name, day] > 0 or (name, day) not in problem.other_channel_days)
                for day, is_allowed in zip(days, allowed_days[-1], strict=True)
            ]
    columns: list[np.ndarray] = [
        *np.array(flags, bool).reshape(-1, 3).T,
        *np.array(counts, np.int64).reshape(-1, 4).T,
        np.array(allowed_days, bool).reshape(-1, 7),
        *_build_time_windows(titles, problem),
        np.array([*map(problem.slot_lengths.get_slot_length, titles)], np.int64).reshape(-1, 3),
    ]
    return TitleAvailability(
        titles, {title.name: row for row, title in enumerate(titles)}, licences, positions, *columns
    )


def _get_start_position(title: Title, after_plan: EpisodePosition | None) -> EpisodePosition:
    """Return the title's next episode, or its first if it has finished and may start again."""
    position = after_plan or EpisodePosition(title.season, title.next_episode or 1)
    may_restart = title.allows_reruns or any(
        licence.runs and licence.counting == "episode" for licence in title.licences
    )
    return find_next_position(title, position) or (
        get_first_position(title) if may_restart else position
    )


def _count_unconfirmed_airings(problem: PlanningProblem) -> dict[str, int]:
    """Return the valid airings in the week of each title whose rights depend on a possible match.

    Those airings may stay, and no other may be added.
    """
    catalogue = problem.catalogue
    counts = {
        name: 0
        for name in get_possible_matches(catalogue)
        if catalogue[name].source == "history" or catalogue[name].has_run_limit
    }
    for airing in problem.plan.get_airings_between(*problem.span):
        if airing.title in counts:
            error = get_placement_error(airing, problem.channel, catalogue, problem.rules)
            counts[airing.title] += not error
    return counts


def _build_time_windows(titles: list[Title], problem: PlanningProblem) -> tuple[IntArray, IntArray]:
    windows = [get_allowed_windows(title, problem.effective_rules) for title in titles]
    array_shape = len(titles), max(map(len, windows), default=0)
    window_starts = np.zeros(array_shape, np.int64)
    window_lengths = np.full(array_shape, MINUTES_PER_DAY)
    for row, title_windows in enumerate(windows):
        for column, (hours, _) in enumerate(title_windows):
            window_starts[row, column], window_lengths[row, column] = hours.start, hours.length
    return window_starts, window_lengths
