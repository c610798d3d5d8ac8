"""The text that describes a recovery from an overrun or insert."""

from collections.abc import Iterator, Sequence

from daypart.core.project.project import Project
from daypart.core.schedule.clock import MINUTE, BroadcastClock
from daypart.core.schedule.edits.overrun import Recovery, RecoveryChange
from daypart.core.schedule.episode_labels import describe_episode
from daypart.core.schedule.plan import Airing, Plan
from daypart.core.schedule.time_format import format_broadcast_time, format_duration
from daypart.core.services.overrun_recovery import RecoveryEvaluation
from daypart.core.text import format_count

_MAX_LISTED_ITEMS = 5


def format_recovery_name(recovery: Recovery, clock: BroadcastClock) -> str:
    losses = recovery.losses
    if not losses:
        return "Start what follows later" if recovery.changes else "Nothing else moves"
    subject = _get_label(losses[0]) if len(losses) == 1 else format_count(len(losses), "programme")
    verb = "shorten" if all(change.new for change in losses) else "drop"
    if len({change.new is None for change in losses}) > 1:
        verb = "drop or shorten"
    if recovery.kind == "junction":
        return f"Push to {recovery.on_schedule_at:%H:%M}: {verb} {subject}"
    first_day = clock.get_broadcast_day(recovery.changes[0].old.start)
    if recovery.kind == "run_on" and clock.get_broadcast_day(losses[-1].old.start) > first_day:
        return f"Run on into the next day: {verb} {subject}"
    return f"{verb.capitalize()} {subject}"


def describe_recovery(
    project: Project, recovery: Recovery, evaluation: RecoveryEvaluation
) -> list[str]:
    """Return a sentence for each kind of effect that `recovery` has on the plan of `project`."""
    delayed = [(c.old, c.new) for c in recovery.changes if c.new]
    sentences = []
    if delayed:
        delay = format_duration(max(new.start - old.start for old, new in delayed) / MINUTE)
        sentences.append(f"Delayed by up to {delay}: {format_count(len(delayed), 'programme')}.")
    for heading, is_dropped in (("Dropped", True), ("Shortened", False)):
        if losses := [c for c in recovery.losses if (c.new is None) == is_dropped]:
            sentences.append(f"{heading}: {_join_items(list(map(_format_loss, losses)))}.")
    if recovery.open_minutes:
        sentences.append(f"It leaves {format_duration(recovery.open_minutes)} open.")
    if evaluation.unmeasured_minutes:
        duration = format_duration(evaluation.unmeasured_minutes)
        sentences.append(f"It runs {duration} into unmeasured time: check what airs there.")
    sentences += _describe_dropped_episodes(recovery, evaluation.plan, project.channel.clock)
    sentences += _describe_spare_repeats(evaluation.spare_repeats, project.channel.clock)
    if evaluation.new_problems:
        sentences.append(f"New problems: {_join_items(evaluation.new_problems)}.")
    return sentences


def _get_label(change: RecoveryChange) -> str:
    """Return the airing's label and start. The remainder of an interrupted one has id 0."""
    old = change.old
    return f"{old.label} ({old.start:%H:%M})" if old.id else f"the rest of {old.label}"


def _format_loss(change: RecoveryChange) -> str:
    text = _get_label(change)
    return f"{text} by {format_duration(change.lost_minutes)}" if change.new else text


def _join_items(items: Sequence[str]) -> str:
    omitted_count = len(items) - _MAX_LISTED_ITEMS
    return "; ".join([*items[:_MAX_LISTED_ITEMS], *[f"{omitted_count} more"] * (omitted_count > 0)])


def _describe_spare_repeats(repeats: Sequence[Airing], clock: BroadcastClock) -> Iterator[str]:
    for state, has_title in (("Showing the previous episode again", True), ("Left open", False)):
        times = [
            format_broadcast_time(a.start, clock) for a in repeats if bool(a.title) == has_title
        ]
        if times:
            yield f"{state}, as there is nothing new to repeat: {_join_items(times)}."


def _describe_dropped_episodes(
    recovery: Recovery, plan: Plan, clock: BroadcastClock
) -> Iterator[str]:
    """Yield, for each run that loses a slot, where its first dropped episode airs in `plan`."""
    dropped = [c.old for c in recovery.changes if not c.new and c.old.lag is None]
    for old in {a.run: a for a in reversed(dropped) if a.run and a.episode}.values():
        name, episode = f"{old.title} {describe_episode(old)}", old.series_episodes[0]
        slots = (a for a in plan.airings if a.run == old.run and a.lag is None)
        if new := next(
            (a for a in slots if a.start > old.start and episode in a.series_episodes), None
        ):
            time = format_broadcast_time(new.start, clock)
            yield f"{name} moves to {time}, and the later episodes and their repeats follow."
        else:
            yield f"{name} has no later slot in the plan."
