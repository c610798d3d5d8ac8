"""The baseline plan, which is derived from the history and underlies every scenario."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial

import pandas as pd

from daypart.core.history.carry_forward import carry_forward, compute_measured_time
from daypart.core.history.catalogue_inference import add_aired_titles
from daypart.core.history.plan_rebase import BaselineChange, rebase_plan
from daypart.core.history.published_weeks import (
    find_superseding_runs,
    keep_published_baseline,
    keep_published_episodes,
    release_published_episodes,
    split_superseded_runs,
)
from daypart.core.history.series_inference import apply_stated_episodes
from daypart.core.job import SILENT_JOB, JobContext
from daypart.core.project.project import Project
from daypart.core.schedule.catalogue import Catalogue, Title
from daypart.core.schedule.edits.launches import continue_handovers
from daypart.core.schedule.edits.recurring_edits import continue_user_slots, remove_ended_slots
from daypart.core.schedule.edits.strand_edits import parse_strand_labels
from daypart.core.schedule.episode_numbering import renumber_episodes
from daypart.core.schedule.strands import UNANNOUNCED_SUFFIX


def rebuild_baseline(project: Project) -> Project:
    """Rebuild each own channel's baseline from the history, and rebase its scenarios onto it."""
    return add_inferred_titles(project).edit_channels(rebuild_channel_baseline)


def add_inferred_titles(project: Project) -> Project:
    """Add the titles that the own channels aired or listed to the catalogue."""
    catalogue = infer_titles(project.catalogue, list(project.iterate_channel_views()))
    return replace(project, catalogue=catalogue)


def redraft_published_weeks(project: Project, *, job: JobContext = SILENT_JOB) -> Project:
    """Let the latest draft replace the shown channel's published weeks, except the user's edits."""
    scenarios = {
        name: release_published_episodes(plan, project.baseline)
        for name, plan in project.scenarios.items()
    }
    return rebuild_channel_baseline(replace(project, scenarios=scenarios), keep_published=False)


def infer_titles(catalogue: Catalogue, views: Sequence[Project]) -> dict[str, Title]:
    """Add the titles that the shown channels of `views` aired or listed to `catalogue`."""
    # One pass in a fixed order, so that the result does not depend on which channel is shown.
    views = sorted(views, key=lambda view: view.channel.name)
    own_history = pd.concat(view.dataset.own_history for view in views)
    catalogue = add_aired_titles(catalogue, own_history.sort_values("start", kind="stable"))
    listed_titles = add_aired_titles({}, pd.concat(map(_get_own_listing, views)))
    return {
        **{
            key: replace(title, episodes=None, aired_episodes=())
            for key, title in listed_titles.items()
            if not key.endswith(UNANNOUNCED_SUFFIX)
        },
        **catalogue,
    }


def _get_own_listing(project: Project) -> pd.DataFrame:
    listings = project.get_table("schedule")
    return listings[listings["channel"] == project.channel.name]


def rebuild_channel_baseline(project: Project, *, keep_published: bool = True) -> Project:
    """With `keep_published`, the plan stays as it is up to the end of its last published week."""
    own_history, listing = project.dataset.own_history, _get_own_listing(project)
    if own_history.empty and listing.empty:
        return project
    catalogue = project.catalogue
    draft, channel = carry_forward(
        own_history, listing, project.channel, catalogue, project.horizon_weeks
    )
    draft = parse_strand_labels(draft)
    rated_days = set(channel.clock.get_broadcast_days(own_history["start"]).tolist())
    published_until = project.published_until if keep_published else datetime.min
    change = BaselineChange(project.baseline, draft, channel.clock, rated_days, published_until)
    baseline = keep_published_baseline(change, catalogue)
    has_kept_weeks = baseline is not draft
    if has_kept_weeks and not own_history.empty:
        # Time that only the new draft fills is no gap in the kept weeks.
        channel = replace(channel, measured=compute_measured_time(baseline, channel.clock))
    baseline = apply_stated_episodes(baseline, catalogue)
    change = replace(change, new=baseline)
    scenarios = {}
    for scenario, plan in project.scenarios.items():
        rebased, archive = rebase_plan(plan, project.get_edit_archive(scenario), change)
        rebased = remove_ended_slots(rebased, plan, project.baseline, baseline, channel.clock)
        rebased = continue_user_slots(rebased, project.baseline.last_day, channel.clock)
        rebased = continue_handovers(rebased, baseline, project.baseline.last_day, channel.clock)
        rebased = renumber_episodes(rebased, catalogue)
        scenarios[scenario] = keep_published_episodes(plan, rebased, change, catalogue)
        project = project.replace_edit_archive(scenario, archive)
    # Episodes that are fixed in the baseline too are no user edits, so a redraft replaces them.
    baseline = keep_published_episodes(change.old, baseline, change, catalogue)
    if has_kept_weeks:
        superseding = find_superseding_runs(draft, baseline, scenarios.values(), published_until)
        split_runs = partial(
            split_superseded_runs,
            superseding=superseding,
            published_until=published_until,
            catalogue=catalogue,
        )
        baseline, scenarios = split_runs(baseline), {n: split_runs(p) for n, p in scenarios.items()}
    return replace(project, channel=channel, baseline=baseline, scenarios=scenarios)
