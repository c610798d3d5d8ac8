"""The estimates of a project: those entered in the window, over those in imported schedules."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from daypart.core.history.table_memoisation import memoise_per_table
from daypart.core.project.project import Project
from daypart.core.schedule.estimates import AiringEstimate


def list_estimates(project: Project) -> list[AiringEstimate]:
    """Return the estimates that apply to the target audience, on every channel."""
    by_key = {
        estimate.key: estimate
        for estimate in (*_list_imported_estimates(project), *project.estimates)
        if estimate.audience == project.channel.audience
    }
    return [estimate for estimate in by_key.values() if estimate.kind != "none"]


def replace_estimates(
    project: Project, old: Sequence[AiringEstimate], new: Sequence[AiringEstimate] = ()
) -> Project:
    """Remove the `old` estimates, whether entered or imported, and add the `new` ones."""
    imported_keys = {estimate.key for estimate in _list_imported_estimates(project)}
    by_key = {estimate.key: estimate for estimate in project.estimates}
    for estimate in old:
        by_key.pop(estimate.key, None)
        if estimate.key in imported_keys:
            by_key[estimate.key] = replace(estimate, kind="none")
    by_key |= {estimate.key: estimate for estimate in new}
    return replace(project, estimates=tuple(by_key.values()))


def _list_imported_estimates(project: Project) -> list[AiringEstimate]:
    if not project.get_batches("schedule"):
        return []
    return _list_table_estimates(project.get_table("schedule"), project.channel.audience)


@memoise_per_table
def _list_table_estimates(listings: pd.DataFrame, audience: str) -> list[AiringEstimate]:
    rows = listings[listings["estimate"].notna()]
    return [
        AiringEstimate(channel, start, round(minutes), title, "rating", value, audience=audience)
        for start, channel, minutes, title, value in zip(
            rows["start"].to_numpy("datetime64[s]").tolist(),
            *(rows[name].tolist() for name in ("channel", "minutes", "title", "estimate")),
            strict=True,
        )
    ]
