"""Validation of a plan against rights and rules, shared by the grid, the planner and the
exports.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Literal

from daypart.core.schedule.catalogue import Catalogue, Title
from daypart.core.schedule.certificates import find_certificate_hours
from daypart.core.schedule.channel import MAX_JUNCTION_MINUTES, Channel
from daypart.core.schedule.clock import MINUTE, MINUTES_PER_DAY, BroadcastClock, Span
from daypart.core.schedule.episode_labels import describe_episode
from daypart.core.schedule.licence_ledger import (
    LicenceLedger,
    Transmissions,
    create_transmission,
    get_terms_error,
)
from daypart.core.schedule.plan import Airing, Plan, SeriesEpisode
from daypart.core.schedule.possible_matches import get_possible_matches
from daypart.core.schedule.rest_periods import find_short_rests
from daypart.core.schedule.rules import PlanningRules, TimeWindow, is_same_genre
from daypart.core.schedule.strand_fit import get_budget_error
from daypart.core.schedule.time_format import format_broadcast_time, format_duration
from daypart.core.schedule.weekly_limits import build_weekly_limits, group_by_title_period
from daypart.core.text import format_date

_REVIEW_ADVICE = "Answer under Edit ▸ Review Titles"

ProblemKind = Literal[
    "gap",
    "successor",
    "overlap",
    "clock",
    "placement",
    "episode",
    "repeat",
    "runs",
    "rest",
    "frequency",
    "quota",
    "budget",
    "simulcast",
    "identity",
    "stale_repeat",
]


@dataclass(frozen=True, slots=True)
class ScheduleProblem:
    kind: ProblemKind
    text: str
    start: datetime
    end: datetime
    airing_ids: tuple[int, ...] = ()
    """Ids of the offending airings. Empty for a week-level rule."""

    @property
    def breaks_rule(self) -> bool:
        """False for unfilled time, and for the kinds that are only warnings."""
        return self.kind not in (
            "gap",
            "successor",
            "clock",
            "simulcast",
            "identity",
            "stale_repeat",
        )


def find_problems(
    plan: Plan,
    span: Span,
    channel: Channel,
    catalogue: Catalogue,
    rules: PlanningRules,
    transmissions: Transmissions | None = None,
) -> list[ScheduleProblem]:
    """Return the problems in `span`, in time order. Weekly rules are checked on whole weeks.

    `transmissions` are the airings outside `plan` that use the same licences.
    """
    clock = channel.clock
    ledger = LicenceLedger(catalogue, channel, plan.airings, transmissions or {})
    span_start, span_end = max(span[0], datetime.min + timedelta(9)), span[1]
    days = [
        day
        for n in range(
            (clock.get_broadcast_day(span_end - MINUTE) - clock.get_broadcast_day(span_start)).days
            + 1
        )
        if plan.first_day
        <= (day := clock.get_broadcast_day(span_start) + timedelta(n))
        <= plan.last_day
    ]
    airings = plan.get_airings_between(span_start, span_end)
    # An airing from the previous day can extend into the span.
    with_previous_day = plan.get_airings_between(span_start - timedelta(1), span_end)
    problems = [
        *_find_open_slots(airings, clock),
        *_find_gaps(with_previous_day, days, channel),
        *find_overlaps(with_previous_day),
        *_find_clock_changes(with_previous_day, days, clock),
        *_find_episode_problems(airings, ledger, rules),
        *_find_excess_runs(airings, ledger),
        *_find_strand_overspending(plan, airings, ledger),
        *_find_rest_problems(airings, ledger, rules),
    ]
    possible_matches = get_possible_matches(catalogue)
    for airing in airings:
        if error_message := get_placement_error(airing, channel, catalogue, rules):
            problems.append(_create_problem(airing, "placement", error_message))
        elif other_names := possible_matches.get(airing.title):
            text = f"{airing.title} may be {min(other_names)}. {_REVIEW_ADVICE}"
            problems.append(_create_problem(airing, "identity", text))
    for week in sorted({clock.get_week_start(day) for day in days}):
        problems += _find_weekly_problems(plan, week, ledger, rules)
    problems_in_span = [
        problem for problem in problems if problem.end > span_start and problem.start < span_end
    ]
    return sorted(problems_in_span, key=lambda problem: problem.start)


def get_placement_error(
    airing: Airing, channel: Channel, catalogue: Catalogue, rules: PlanningRules
) -> str:
    """Return why `airing` is invalid regardless of other airings, or "" if it is valid.

    A title that may be a catalogue row is held to the limits of that row.
    """
    if error := _get_title_error(airing, channel, catalogue, rules):
        return error
    for other_name in get_possible_matches(catalogue).get(airing.title, ()):
        row = catalogue[other_name if catalogue[other_name].source == "catalogue" else airing.title]
        as_row = replace(airing, title=row.name, minutes=max(airing.minutes, row.minutes))
        error = _get_title_error(as_row, channel, catalogue, replace(rules, junctions=()))
        if error or row.has_run_limit:
            reason = error or "The runs used are unknown"
            return f"{airing.title} may be {other_name}. {reason}. {_REVIEW_ADVICE}"
    return ""


def _get_title_error(
    airing: Airing, channel: Channel, catalogue: Catalogue, rules: PlanningRules
) -> str:
    name = airing.title
    if not name:
        return ""
    clock = channel.clock
    minute = clock.get_broadcast_minute(airing.start)
    title = catalogue.get(name) or Title(name, airing.minutes, source="history")
    if title.source == "candidate":
        return f"{name} has not been bought"
    if title.licences and (error := get_terms_error(title, create_transmission(airing, channel))):
        return error
    if title.source == "catalogue" and airing.minutes < title.minutes:
        return f"{name} runs {title.minutes} minutes, and its slot has {airing.minutes}"
    for window, subject in get_allowed_windows(title, rules):
        if not window.contains_airing(minute, airing.minutes):
            return f"{subject} may air only {window}"
    for junction in rules.junctions:
        minutes_to_junction = (junction.minute - minute) % MINUTES_PER_DAY
        if 0 < minutes_to_junction < airing.minutes:
            junction_day = clock.get_broadcast_day(airing.start + minutes_to_junction * MINUTE)
            if junction_day.weekday() in junction.days:
                return f"{name} runs across the junction at {junction}"
    return ""


def get_allowed_windows(title: Title, rules: PlanningRules) -> list[tuple[TimeWindow, str]]:
    """Return each window that must contain the title's airings, with the subject for its error
    message.
    """
    windows = [
        (watershed.hours, f"{title.name} is {title.genre}, which")
        for watershed in rules.watersheds
        if is_same_genre(watershed.genre, title.genre)
    ]
    if hours := find_certificate_hours(title.certificate, rules.certificate_watersheds):
        windows.append((hours, f"{title.name} is certified {title.certificate}, so it"))
    if window := rules.get_title_rule(title.name).hours:
        windows.append((window, title.name))
    return windows


def _create_problem(airing: Airing, kind: ProblemKind, text: str) -> ScheduleProblem:
    return ScheduleProblem(kind, text, airing.start, airing.end, (airing.id,))


def _find_open_slots(airings: Sequence[Airing], clock: BroadcastClock) -> Iterator[ScheduleProblem]:
    for airing in airings:
        if not airing.listed_title:
            slot = f"{format_broadcast_time(airing.start, clock)}–{airing.end:%H:%M}"
            if airing.run:
                yield _create_problem(airing, "successor", f"Successor needed, {slot}")
            else:
                yield _create_problem(airing, "gap", f"Open slot, {slot}")


def _find_gaps(
    airings: Sequence[Airing], days: Sequence[date], channel: Channel
) -> Iterator[ScheduleProblem]:
    clock = channel.clock
    index, covered_until = 0, datetime.min
    for span_start, span_end in (span for day in days for span in channel.get_measured_spans(day)):
        gaps = []
        while index < len(airings) and airings[index].start < span_end:
            if airings[index].start > covered_until:
                gaps.append((max(covered_until, span_start), airings[index].start))
            covered_until = max(covered_until, airings[index].end)
            index += 1
        for start, end in (*gaps, (max(covered_until, span_start), span_end)):
            if (
                end - start > MAX_JUNCTION_MINUTES * MINUTE
                and clock.get_elapsed_minutes(start, end) > MAX_JUNCTION_MINUTES
            ):
                text = f"Nothing is scheduled, {format_broadcast_time(start, clock)}–{end:%H:%M}"
                yield ScheduleProblem("gap", text, start, end)


def find_overlaps(airings: Sequence[Airing]) -> Iterator[ScheduleProblem]:
    latest_ending, latest_end = None, datetime.min
    for airing in airings:
        airing_end = airing.end
        if latest_ending and airing.start < latest_end:
            end = min(latest_end, airing_end)
            minutes = (end - airing.start) // MINUTE
            text = f"{latest_ending.label} overlaps {airing.label} by {minutes} minutes"
            yield ScheduleProblem("overlap", text, airing.start, end, (latest_ending.id, airing.id))
        if airing_end > latest_end:
            latest_ending, latest_end = airing, airing_end


def _find_clock_changes(
    airings: Sequence[Airing], days: Sequence[date], clock: BroadcastClock
) -> Iterator[ScheduleProblem]:
    for span_start, span_end in (clock.get_day_span(day) for day in days):
        if clock.get_elapsed_minutes(span_start, span_end) == MINUTES_PER_DAY:
            continue
        for airing in airings:
            if airing.end > span_start and airing.start < span_end:
                elapsed_minutes = clock.get_elapsed_minutes(airing.start, airing.end)
                if elapsed_minutes != airing.minutes:
                    direction = "back" if elapsed_minutes > airing.minutes else "forward"
                    text = (
                        f"The clocks go {direction}: {airing.label} has "
                        f"{elapsed_minutes} minutes, not {airing.minutes}"
                    )
                    yield _create_problem(airing, "clock", text)


def _find_episode_problems(
    airings: Sequence[Airing], ledger: LicenceLedger, rules: PlanningRules
) -> Iterator[ScheduleProblem]:
    catalogue = ledger.catalogue
    numbered = [
        (airing, airing.series_episodes) for airing in airings if airing.episode is not None
    ]
    premieres: dict[SeriesEpisode, Airing] = {}
    for name in {airing.title for airing, _ in numbered}:
        for airing in ledger.get_planned_airings(name):
            for episode in airing.series_episodes if airing.premiere else ():
                premieres.setdefault(episode, airing)
    for airing, episodes in numbered:
        name, title = f"{airing.title} {describe_episode(airing)}", catalogue.get(airing.title)
        first, last = episodes[0], episodes[-1]
        premiere = premieres.get(last) or premieres.get(first)
        episode_count = title.get_episode_count(airing.season) if title else None
        if episode_count and last.episode > episode_count:
            yield _create_problem(
                airing, "episode", f"{name} does not exist: the last is {episode_count}"
            )
        elif premiere is airing:
            previous = premieres.get(first._replace(episode=first.episode - 1))
            if previous and previous.start > airing.start:
                yield _create_problem(
                    airing, "episode", f"{name} comes before episode {first.episode - 1}"
                )
        elif premiere and airing.start < premiere.start:
            yield _create_problem(airing, "repeat", f"{name} is repeated before its premiere")
        elif (
            premiere
            and rules.repeat_gap
            and airing.start < premiere.end + rules.repeat_gap * MINUTE
        ):
            min_gap_text = format_duration(rules.repeat_gap)
            yield _create_problem(
                airing, "repeat", f"{name} is repeated within {min_gap_text} of its premiere"
            )


def _find_excess_runs(
    airings: Sequence[Airing], ledger: LicenceLedger
) -> Iterator[ScheduleProblem]:
    errors = {name: ledger.get_errors(name) for name in {airing.title for airing in airings}}
    for airing in airings:
        if text := errors[airing.title].get(airing.id):
            yield _create_problem(airing, "runs", text)


def _find_rest_problems(
    airings: Sequence[Airing], ledger: LicenceLedger, rules: PlanningRules
) -> Iterator[ScheduleProblem]:
    recorded_airings = {airing.id: airing for airing in airings if not airing.live}
    for name in dict.fromkeys(airing.title for airing in recorded_airings.values()):
        for previous, current in find_short_rests(name, ledger, rules):
            if current.airing_id in recorded_airings:
                text = (
                    f"{name} {'airs' if previous.is_planned else 'aired'} on "
                    f"{format_date(previous.day)}, and must rest for {rules.rest_days} days"
                )
                yield _create_problem(recorded_airings[current.airing_id], "rest", text)


def _find_strand_overspending(
    plan: Plan, airings: Sequence[Airing], ledger: LicenceLedger
) -> Iterator[ScheduleProblem]:
    for airing in airings:
        strand = plan.strands.get(airing.strand)
        if strand and airing.title and (error := get_budget_error(strand, airing, ledger)):
            yield _create_problem(airing, "budget", error)


def _find_weekly_problems(
    plan: Plan, week: date, ledger: LicenceLedger, rules: PlanningRules
) -> Iterator[ScheduleProblem]:
    clock = ledger.channel.clock
    span = clock.get_day_span(week, 7)
    airings = plan.get_airings_between(*span)
    limited_airings = (airing for airing in airings if airing.title in rules.titles)
    for (name, day), group in group_by_title_period(limited_airings, clock).items():
        max_count = rules.titles[name].per_day if day else rules.titles[name].per_week
        if max_count is not None:
            text = f"{name} airs {len(group)} times in a {'day' if day else 'week'}"
            for airing in group[max_count:]:
                yield _create_problem(airing, "frequency", f"{text}, and its limit is {max_count}")
    for limit in build_weekly_limits(plan, week, ledger, rules):
        if limit.is_violated(usage := limit.compute_usage(airings)):
            yield ScheduleProblem(limit.kind, limit.format_violation(usage), *span)
