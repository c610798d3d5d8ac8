"""Keeps the weeks that have been sent out as they were when the baseline is drafted again."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import datetime
from itertools import dropwhile

from daypart.core.history.carry_forward import exclude_overlapping
from daypart.core.history.plan_rebase import BaselineChange, advance_run, match_runs
from daypart.core.history.strand_rebase import apply_strand_names
from daypart.core.schedule.catalogue import Catalogue
from daypart.core.schedule.edits.placement import get_overlapping_airings
from daypart.core.schedule.episode_numbering import create_run_key, renumber_episodes
from daypart.core.schedule.plan import Airing, Plan, Run, SeriesEpisode


def keep_published_baseline(change: BaselineChange, catalogue: Catalogue) -> Plan:
    """Return `change.new` with the drafted airings of `change.old` in `change.kept_span`.

    An imported schedule is the user's own change, so listed airings are always the new ones.
    """
    start, end = change.kept_span
    old, new = apply_strand_names(change.new, change.old), change.new
    old_airings = old.get_airings_between(start, end)
    if not old_airings:
        return new
    listed = [airing for airing in new.airings if not airing.slot]
    kept = exclude_overlapping((airing for airing in old_airings if airing.slot), listed)
    old_listing = Plan(airings=tuple(airing for airing in old_airings if not airing.slot))
    drafted = exclude_overlapping(
        (
            airing
            for airing in new.airings
            if airing.slot
            and (
                not start <= airing.start < end
                or get_overlapping_airings(old_listing, airing.start, airing.end)
            )
        ),
        kept,
    )
    # A disabled import adds days before the kept ones, which must not advance their runs.
    drafted = [airing.detach_from_run() if airing.start < start else airing for airing in drafted]
    runs, run_keys = _continue_runs(kept, change)
    kept = [replace(airing, run=run_keys.get(airing.run, "")) for airing in kept]
    strands = {a.strand: old.strands[a.strand] for a in kept if a.strand in old.strands}
    slots = {a.slot: old.slots[a.slot] for a in kept if a.slot in old.slots}
    merged = replace(
        new, airings=(), runs=runs, strands=strands | new.strands, slots=slots | new.slots
    )
    airings = (replace(airing, id=0) for airing in (*kept, *drafted, *listed))
    return renumber_episodes(merged.replace_airings(put=airings), catalogue)


def keep_published_episodes(
    before: Plan, after: Plan, change: BaselineChange, catalogue: Catalogue
) -> Plan:
    """Return `after` with the episodes that `before` has in `change.kept_span`.

    New ratings can change a series' length, so that its run no longer gives the same episodes. The
    run's airings then become fixed episodes, and the run continues after them.
    """
    start, end = change.kept_span
    old_airings = {a.start: a for a in before.get_airings_between(start, end) if a.run}
    pairs = [
        (old, new)
        for new in after.get_airings_between(start, end)
        if new.run and (old := old_airings.get(new.start))
    ]
    changed_keys = {new.run for old, new in pairs if old.series_episodes != new.series_episodes}
    if not changed_keys or change.new.first_day == change.old.first_day:
        return after
    runs, fixed = dict(after.runs), list[Airing]()
    for key in changed_keys:
        members = [replace(old, id=new.id) for old, new in pairs if new.run == key]
        old_key = members[-1].run
        earlier = [a for a in before.get_airings_between(datetime.min, end) if a.run == old_key]
        runs[key] = advance_run(before.runs[old_key], earlier)
        fixed += (airing.detach_from_run() for airing in members)
    return renumber_episodes(replace(after, runs=runs).replace_airings(put=fixed), catalogue)


def release_published_episodes(plan: Plan, baseline: Plan) -> Plan:
    """Reverse `keep_published_episodes` in the scenario `plan`, ready for a new draft.

    The fixed episodes become the baseline's, so that they do not count as the user's edits.
    """
    passed_episodes = {episode for run in plan.runs.values() for episode in run.aired}
    drafted = {(a.start, a.minutes, a.slot): a for a in baseline.airings if a.slot}
    released, released_episodes = list[Airing](), set[SeriesEpisode]()
    for airing in plan.airings:
        original = drafted.get((airing.start, airing.minutes, airing.slot))
        if original is None or airing.run or airing.locked or airing.episode is None:
            continue
        # A drafted episode is in a run, unless it has been fixed. An open slot does not change.
        is_fixed = not original.run and original.episode is not None
        is_passed = passed_episodes.issuperset(airing.series_episodes)
        if (is_fixed and original.title == airing.title) or (
            is_passed and (is_fixed or (original.run and not original.title))
        ):
            released.append(replace(original, id=airing.id, strand=airing.strand))
            released_episodes.update(airing.series_episodes)
    runs = {key: _rewind_run(run, released_episodes) for key, run in plan.runs.items()}
    return replace(plan, runs=runs).replace_airings(put=released)


def _rewind_run(run: Run, episodes: Collection[SeriesEpisode]) -> Run:
    """Return the state of `run` before it took the first of `episodes`."""
    taken = list(dropwhile(lambda episode: episode not in episodes, run.aired))
    if not taken:
        return run
    titles = dict.fromkeys(episode.title for episode in taken if episode.title not in run.series)
    rewound = replace(run, series=(*titles, *run.series), aired=run.aired[: -len(taken)])
    return rewound.replace_position(taken[0].position)


def find_superseding_runs(
    draft: Plan, baseline: Plan, scenarios: Collection[Plan], published_until: datetime
) -> dict[str, tuple[str, Run]]:
    """Return the runs of `draft` whose slots are published with another series than is on air.

    Each key maps to a new key for the published series, and to the run after `published_until`.
    A run is omitted if one of `scenarios` has its series, or a successor that the user queued.
    """
    all_runs = {key: run for plan in (baseline, *scenarios) for key, run in plan.runs.items()}
    superseding = {}
    for key, run in _advance_runs(draft, published_until).items():
        published, title = baseline.runs[key], draft.runs[key].series[0]
        queues = {plan.runs[key].series for plan in (baseline, *scenarios) if key in plan.runs}
        if not any(title in q or (len(q) > 1 and q != published.series) for q in queues):
            published_key = create_run_key(published.series[0], all_runs)
            all_runs[published_key], superseding[key] = published, (published_key, run)
    return superseding


def split_superseded_runs(
    plan: Plan,
    superseding: Mapping[str, tuple[str, Run]],
    published_until: datetime,
    catalogue: Catalogue,
) -> Plan:
    """Apply the result of `find_superseding_runs`, so that the series on air follows the published
    weeks.
    """
    if not superseding:
        return plan
    moved = [
        replace(airing, run=superseding[airing.run][0])
        for airing in plan.get_airings_between(datetime.min, published_until)
        if airing.run in superseding
    ]
    runs = dict(plan.runs)
    for key, (published_key, run) in superseding.items():
        runs[published_key], runs[key] = runs[key], run
    return renumber_episodes(replace(plan, runs=runs).replace_airings(put=moved), catalogue)


def _advance_runs(plan: Plan, time: datetime) -> dict[str, Run]:
    """Return the state of each run of `plan` at `time`."""
    past = plan.get_airings_between(datetime.min, time)
    return {k: advance_run(run, [a for a in past if a.run == k]) for k, run in plan.runs.items()}


def _continue_runs(
    kept: list[Airing], change: BaselineChange
) -> tuple[dict[str, Run], dict[str, str]]:
    """Return the runs of the merged baseline, and the new key of each run that `kept` uses."""
    old, new = change.old, change.new
    # A run that only the new draft has starts after the kept weeks, at the episode due by then.
    runs = _advance_runs(new, change.kept_span[1])
    run_keys = match_runs(old, new)
    unmatched_keys = {run.series[0]: k for k, run in runs.items() if k not in run_keys.values()}
    old_runs = _advance_runs(old, change.plan_start)
    for key in dict.fromkeys(airing.run for airing in kept if airing.run):
        if key not in run_keys:
            title = old_runs[key].series[0]
            run_keys[key] = unmatched_keys.pop(title, "") or create_run_key(title, runs)
        runs[run_keys[key]] = old_runs[key]
    return runs, run_keys
