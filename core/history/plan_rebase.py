"""Three-way merge of a user's edits onto a new baseline plan.

An edit is a difference between a scenario and its baseline. Every edit ends up either in the
rebased plan or in the scenario's `EditArchive`, from which a later rebase can restore it.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime

from daypart.core.history.carry_forward import exclude_overlapping
from daypart.core.history.edit_archive import (
    ArchivedAiring,
    ArchivedRun,
    ArchiveReason,
    EditArchive,
)
from daypart.core.history.strand_rebase import (
    apply_strand_names,
    keep_referenced_definitions,
    rebase_strands,
)
from daypart.core.schedule.clock import BroadcastClock, Span
from daypart.core.schedule.edits.placement import get_overlapping_airings
from daypart.core.schedule.episode_numbering import create_run_key
from daypart.core.schedule.plan import Airing, Plan, Run, SeriesEpisode
from daypart.core.schedule.recurring_slots import USER_SLOT_PREFIX


@dataclass(frozen=True)
class BaselineChange:
    old: Plan
    new: Plan
    clock: BroadcastClock
    rated_days: Collection[date]
    """The broadcast days for which the channel has ratings."""
    published_until: datetime = datetime.min
    """The end of the last published week. Up to then, the new draft changes nothing."""

    @property
    def kept_span(self) -> Span:
        """The time before `published_until` that both baselines cover. It can be empty."""
        first_day = max(self.old.first_day, self.new.first_day)
        last_day = min(self.old.last_day, self.new.last_day)
        end = min(self.published_until, self.clock.get_day_span(last_day)[1])
        return self.clock.get_day_span(first_day)[0], end

    @property
    def plan_start(self) -> datetime:
        return self.clock.get_day_span(self.new.first_day)[0]

    def get_reason(self, airing: Airing) -> ArchiveReason:
        """Return the reason for archiving an edit of `airing` that changes nothing in `new`."""
        day = self.clock.get_broadcast_day(airing.start)
        if self.new.first_day <= day <= self.new.last_day:
            return "in_baseline"
        return "aired" if day in self.rated_days else "outside_plan"


def rebase_plan(
    plan: Plan, archive: EditArchive, change: BaselineChange
) -> tuple[Plan, EditArchive]:
    """Apply the edits in `plan` and `archive` to the new baseline, and archive those left over.

    Call `renumber_episodes` on the result.
    """
    baseline, plan_start = rebase_strands(plan, change.old, change.new), change.plan_start
    added, removed = find_airing_edits(plan, change.old, archive)
    past = [airing for airing in added if airing.start < plan_start]
    added = [airing for airing in added if airing.start >= plan_start]
    archived, restored = _split_archived_additions(archive, added, change)
    archived += [ArchivedAiring(airing, change.get_reason(airing)) for airing in past]

    runs, run_keys = _rebase_runs(plan, added, change)
    archived_runs = [
        edit
        for edit in (*archive.runs, *_find_lost_run_edits(plan, runs, run_keys, change))
        if not _restore_run(edit, runs, restored, baseline.first_day)
    ]
    added = [replace(airing, run=run_keys.get(airing.run, ""), id=0) for airing in added]
    # An airing before the kept weeks must not advance their runs.
    kept_start, kept_end = change.kept_span
    added += [
        replace(airing.detach_from_run(), id=0)
        if airing.start < kept_start < kept_end
        else attach_to_run(airing, runs)
        for airing in restored
    ]
    baseline_keys = set(map(_get_edit_key, baseline.airings))
    archived += [
        ArchivedAiring(a, "in_baseline") for a in added if _get_edit_key(a) in baseline_keys
    ]

    removed += [e.airing for e in archive.airings if e.is_removal and e.reason != "replaced"]
    cleared = []
    for airing in removed:
        overlapping = get_overlapping_airings(baseline, airing.start, airing.end)
        if overlapping and airing.start >= plan_start:
            cleared.append(airing)
        else:
            archived.append(ArchivedAiring(airing, change.get_reason(airing), is_removal=True))

    added_days = [change.clock.get_broadcast_day(airing.start) for airing in added]
    rebased = replace(
        baseline,
        last_day=max([baseline.last_day, *added_days]),
        airings=tuple(exclude_overlapping(baseline.airings, added + cleared, trims_strands=True)),
        runs=runs,
    )
    rebased = keep_referenced_definitions(rebased, plan, [*added, *(e.airing for e in archived)])
    return rebased.replace_airings(put=added), EditArchive(tuple(archived), tuple(archived_runs))


def find_airing_edits(
    plan: Plan, baseline: Plan, archive: EditArchive
) -> tuple[list[Airing], list[Airing]]:
    """Return the airings that the user added to `baseline`, and those removed from it.

    A removal is omitted if an added airing covers its whole time, as the addition implies it.
    """
    baseline = apply_strand_names(plan, baseline)
    unedited_keys = set(map(_get_edit_key, baseline.airings)) - {
        _get_edit_key(edit.airing)
        for edit in archive.airings
        if edit.reason == "in_baseline" and not edit.is_removal
    }
    plan_keys = set(map(_get_edit_key, plan.airings))
    added = [airing for airing in plan.airings if _get_edit_key(airing) not in unedited_keys]
    additions = Plan(airings=tuple(added))
    removed = [
        airing
        for airing in baseline.airings
        if _get_edit_key(airing) not in plan_keys
        and not any(
            other.start <= airing.start and airing.end <= other.end
            for other in get_overlapping_airings(additions, airing.start, airing.end)
        )
    ]
    return added, removed


def archive_replaced_edits(
    before: Plan, after: Plan, baseline: Plan, archive: EditArchive
) -> EditArchive:
    """Return `archive` with the edits of `before` that `after` has overwritten."""
    added, removed = find_airing_edits(before, baseline, archive)
    keys = set(map(_get_edit_key, after.airings))
    replaced = [ArchivedAiring(a, "replaced") for a in added if _get_edit_key(a) not in keys]
    replaced += [
        ArchivedAiring(a, "replaced", is_removal=True) for a in removed if _get_edit_key(a) in keys
    ]
    return replace(archive, airings=(*archive.airings, *replaced))


def attach_to_run(airing: Airing, runs: Mapping[str, Run]) -> Airing:
    """Return a copy of an archived airing with no id, in whichever of `runs` has its series.

    Without such a run it has no run and no episode, so `renumber_episodes` starts one.
    """
    if not airing.run:
        return replace(airing, id=0)
    keys = [key for key, run in runs.items() if airing.title in run.series]
    if airing.run in runs and (airing.run in keys or not airing.title):
        return replace(airing, id=0)
    return replace(airing.clear_episode(), id=0, run=keys[0] if keys else "")


def _split_archived_additions(
    archive: EditArchive, added: Sequence[Airing], change: BaselineChange
) -> tuple[list[ArchivedAiring], list[Airing]]:
    """Return the entries that stay archived, and the airings to restore beside `added`.

    Automatically archived removals, and additions that are still in the plan, are in neither.
    """
    archived: list[ArchivedAiring] = []
    restored: list[Airing] = []
    # Newest first, because the later of two overlapping edits takes the time.
    for edit in reversed(archive.airings):
        airing = edit.airing
        if edit.reason == "replaced":
            archived.append(edit)
        elif edit.is_removal or edit.reason == "in_baseline":
            continue
        elif airing.start < change.plan_start:
            archived.append(replace(edit, reason=change.get_reason(airing)))
        elif any(a.start < airing.end and airing.start < a.end for a in (*added, *restored)):
            archived.append(replace(edit, reason="replaced"))
        else:
            restored.append(airing)
    return archived[::-1], restored[::-1]


def _rebase_runs(
    plan: Plan, added: Iterable[Airing], change: BaselineChange
) -> tuple[dict[str, Run], dict[str, str]]:
    """Return the new baseline's runs with the edits in `plan`, and each old key's new key."""
    runs = dict(change.new.runs)
    run_keys = match_runs(change.old, change.new)
    unmatched_keys = {
        run.series[0]: key for key, run in runs.items() if key not in run_keys.values()
    }
    used_keys = {airing.run for airing in added}
    past = plan.get_airings_between(datetime.min, change.plan_start)
    kept_keys = {
        a.run for p in (plan, change.old) for a in p.get_airings_between(*change.kept_span)
    }
    fixed_episodes = {
        episode
        for airing in plan.get_airings_between(*change.kept_span)
        if not airing.run
        for episode in airing.series_episodes
    }
    for key, run in plan.runs.items():
        old = change.old.runs.get(key)
        if key in kept_keys:
            # The published episodes follow on from the plan, whatever has aired.
            run = advance_run(run, [airing for airing in past if airing.run == key])
            new = runs.get(run_keys.get(key, ""))
            if old and new and change.new.first_day == change.old.first_day:
                run = _follow_stated_episode(run, old, new)
            if key not in run_keys:
                run_keys[key] = create_run_key(run.series[0], runs)
            runs[run_keys[key]] = run
            continue
        if key not in run_keys and key in used_keys:
            run = advance_run(run, [airing for airing in past if airing.run == key])
            run_keys[key] = unmatched_keys.get(run.series[0]) or create_run_key(run.series[0], runs)
            runs.setdefault(run_keys[key], run)
        if key in run_keys:
            target = runs[run_keys[key]]
            current = target.series[0]
            queue = run.series[run.series.index(current) + 1 if current in run.series else 1 :]
            if old and run.series == old.series:
                # An unedited queue is the draft's, which can restart a looping series.
                queue = target.series[1:]
            elif current not in run.series and fixed_episodes.intersection(run.aired[-1:]):
                # The run continues a successor that is published, but that has not aired yet.
                runs[run_keys[key]] = run
                continue
            elif queue[:1] == (current,) and _has_restarted(old, target):
                queue = queue[1:]
            # The user's next episode stands until the history advances the run.
            if old and (old.series[0], old.position) == (current, target.position):
                target = target.replace_position(run.position)
            if current == run.series[0]:
                target = replace(target, last_season=run.last_season)
            runs[run_keys[key]] = replace(
                target, series=(current, *queue), ends=_keep_ends(run, target)
            )
    return runs, run_keys


def _follow_stated_episode(run: Run, old: Run, new: Run) -> Run:
    """Move `run` as a catalogue moved its baseline from `old` to `new`, if it was at `old`."""
    is_same_series = run.series[0] == old.series[0] == new.series[0]
    is_unedited = is_same_series and run.position == old.position
    return run.replace_position(new.position) if is_unedited else run


def _keep_ends(run: Run, target: Run) -> tuple[SeriesEpisode, ...]:
    """Return the ends of `run`. An estimate that `target` has passed moves to its next episode."""
    return tuple(
        end._replace(episode=target.next_episode)
        if (end.title, end.season) == (target.series[0], target.season)
        and target.next_episode - 1 > end.episode
        else end
        for end in run.ends
    )


def _find_lost_run_edits(
    plan: Plan, runs: Mapping[str, Run], run_keys: Mapping[str, str], change: BaselineChange
) -> list[ArchivedRun]:
    """Return the runs of `plan` whose successors or next episode are missing from `runs`."""
    all_runs = *change.new.runs.values(), *runs.values()
    aired_titles = {episode.title for run in all_runs for episode in run.aired}
    lost = []
    for key, run in plan.runs.items():
        old, new = change.old.runs.get(key), runs.get(run_keys.get(key, ""))
        user_queue = () if old and run.series == old.series else run.series[1:]
        missing = set(user_queue).difference(new.series[1:] if new else ())
        has_aired = missing <= aired_titles and (new is not None or bool(missing))
        edit = ArchivedRun(
            key,
            run,
            old.next_episode if old else None,
            change.new.first_day,
            "aired" if has_aired else "outside_plan",
            old.season if old else None,
        )
        keeps_episode = new is not None and new.position == run.position
        if missing or (edit.overrides_episode and not keeps_episode):
            lost.append(edit)
    return lost


def _restore_run(
    edit: ArchivedRun, runs: dict[str, Run], restored: Iterable[Airing], first_day: date
) -> bool:
    """Apply `edit` to `runs` in place, if the plan is back at its series. Return whether it is."""
    series = edit.run.series
    keys = [key for key, run in runs.items() if run.series[0] == series[0]]
    if not keys:
        is_needed = any(airing.run == edit.key for airing in restored)
        if is_needed:
            runs[create_run_key(series[0], runs)] = edit.run
        return is_needed
    key = edit.key if edit.key in keys else keys[0]
    target = runs[key]
    is_same_episode = target.position == edit.baseline_position
    if first_day > edit.plan_start or (first_day == edit.plan_start and not is_same_episode):
        return False
    runs[key] = replace(
        target.replace_position(edit.run.position) if is_same_episode else target,
        series=(*series, *(name for name in target.series[1:] if name not in series)),
        last_season=edit.run.last_season,
        ends=edit.run.ends,
    )
    return is_same_episode or not edit.overrides_episode


def _get_edit_key(airing: Airing) -> tuple[object, ...]:
    """Return the fields of `airing` that a user controls, excluding those that its run assigns."""
    content = (
        (airing.run, airing.lag, airing.episodes_per_slot)
        if airing.run
        else (airing.title, airing.season, airing.episodes, airing.episode_title)
    )
    premiere = None if airing.run else airing.premiere
    user_slot = airing.slot if airing.slot.startswith(USER_SLOT_PREFIX) else ""
    flags = premiere, airing.locked, airing.live
    return airing.start, airing.minutes, content, flags, airing.strand, user_slot


def _has_restarted(old: Run | None, new: Run) -> bool:
    """Return whether the history has taken a run back to an earlier episode of its series."""
    if old is None or old.series[0] != new.series[0]:
        return False
    return (
        new.position.sort_key < old.position.sort_key
        and old.aired[-1:] != ()
        and old.aired[-1] in new.aired[:-1]
    )


def match_runs(old: Plan, new: Plan) -> dict[str, str]:
    """Map each run key in `old` to the run in `new` that has most of its slots."""
    run_by_start = {a.start: a.run for a in new.airings if a.run and a.lag is None}
    overlap_counts = Counter(
        (a.run, run_by_start[a.start])
        for a in old.airings
        if a.run and a.lag is None and a.start in run_by_start
    )
    keys: dict[str, str] = {}
    for (old_key, new_key), _ in overlap_counts.most_common():
        if old_key not in keys and new_key not in keys.values():
            keys[old_key] = new_key
    return keys


def advance_run(run: Run, past: list[Airing]) -> Run:
    """Return the state of `run` after the airings in `past`."""
    aired = [episode for a in past if a.lag is None for episode in a.series_episodes]
    if not aired:
        return run
    title, episode, season = aired[-1]
    series = run.series[run.series.index(title) :]
    last_season = run.last_season if series == run.series else None
    return Run(
        series, episode + 1, run.premiere, (*run.aired, *aired), season, last_season, run.ends
    )
