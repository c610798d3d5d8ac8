"""Adding imported batches and titles to a project, and disabling batches."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from daypart.core.project.baseline import rebuild_baseline
from daypart.core.project.channel_edits import ensure_valid_audience, initialise_channel
from daypart.core.project.import_batch import ImportBatch, decode_columns
from daypart.core.project.project import Project
from daypart.core.project.title_identity_edits import reconcile_titles
from daypart.core.project.title_import import merge_title_updates
from daypart.core.schedule.catalogue import Title


def merge_imported_data(
    project: Project,
    *,
    batches: Sequence[ImportBatch] = (),
    titles: Iterable[Title] = (),
    channel_name: str = "",
    rebuild: Callable[[Project], Project] = rebuild_baseline,
) -> Project:
    """Enable `batches` and merge `titles` into the catalogue. Batches already enabled are skipped.

    The first ratings or schedule select the channel: `channel_name`, or else the most watched. Real
    ratings imported into a simulated project start a new project. `rebuild` derives the rest of the
    project from the changed data.
    """
    if requires_new_project(project, batches):
        project = Project(layouts=project.layouts, import_notes=project.import_notes)
    before = project
    new_batches = {batch.digest: batch for batch in batches if batch.digest not in project.imports}
    if new_batches:
        project = replace(
            project,
            batches={**project.batches, **new_batches},
            imports=(*project.imports, *new_batches),
        )
    project, titles = reconcile_titles(project, list(titles))
    if updated_titles := merge_title_updates(project, titles):
        project = project.replace_catalogue({**project.catalogue, **updated_titles})
    if not any(batch.kind in ("history", "schedule") for batch in new_batches.values()):
        # The baseline starts each series at its stated next episode.
        is_changed = updated_titles or project.aliases != before.aliases
        return rebuild(project) if is_changed else project
    if not before.channel.name or not (before.get_batches("history") or before.other_channels):
        project = initialise_channel(project, channel_name)
    return rebuild(ensure_valid_audience(project))


def requires_new_project(project: Project, batches: Sequence[ImportBatch]) -> bool:
    return project.channel.simulated and any(
        _has_only_new_channels(batch, project) for batch in batches
    )


def disable_batch(project: Project, digest: str) -> Project:
    """Disable the batch `digest`.

    It stays in the project, and `merge_imported_data` re-enables it.
    """
    kind = project.batches[digest].kind
    project = replace(project, imports=tuple(key for key in project.imports if key != digest))
    project, _ = reconcile_titles(project)
    return (
        rebuild_baseline(ensure_valid_audience(project))
        if kind in ("history", "schedule")
        else project
    )


def _has_only_new_channels(batch: ImportBatch, project: Project) -> bool:
    if batch.kind not in ("history", "schedule"):
        return False
    existing_channels = project.history["channel"].unique()
    return not decode_columns(batch, ["channel"])["channel"].isin(existing_channels).any()
