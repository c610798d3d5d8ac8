"""Application of previewed files to a project, as one edit."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from daypart.core.importing.file_layout import FileLayout
from daypart.core.importing.preview import ImportPayload, ImportPreview
from daypart.core.importing.rating_units import UNIT_COLUMNS, check_files_share_unit
from daypart.core.job import SILENT_JOB, JobContext
from daypart.core.project import import_edits
from daypart.core.project.catalogue_review import (
    CatalogueReview,
    date_run_counts,
    hold_unlisted_titles,
    review_catalogue,
)
from daypart.core.project.channel_edits import choose_audience
from daypart.core.project.import_batch import decode_columns
from daypart.core.project.project import Project
from daypart.core.project.workbook_edits import apply_workbook_edits


def list_import_choices(
    project: Project, payloads: Sequence[ImportPayload]
) -> tuple[list[str], list[str]]:
    """Return the channels and the audiences in `payloads` that the project can select.

    Both are empty once the project has ratings. An unnamed channel is "".
    """
    starts_new_project = import_edits.requires_new_project(
        project, [batch for payload in payloads for batch in payload.batches]
    )
    if project.get_batches("history") and not starts_new_project:
        return [], []
    history_payloads = [payload for payload in payloads if payload.log.kind == "history"]
    deciding_payloads = history_payloads or (
        payloads if starts_new_project or not project.channel.name else []
    )
    channels = dict.fromkeys(name for payload in deciding_payloads for name in payload.channels)
    if not starts_new_project and project.channel.name in channels:
        channels = {project.channel.name: None} | channels
    audiences = dict.fromkeys(name for payload in history_payloads for name in payload.audiences)
    return list(channels), list(audiences)


def review_catalogues(project: Project, previews: Sequence[ImportPreview]) -> CatalogueReview:
    """Return the questions about rights that the catalogue files among `previews` raise."""
    payloads = [preview.payload for preview in previews if preview.payload]
    batches = [batch for payload in payloads for batch in payload.batches]
    titles = [t for payload in payloads if payload.log.kind == "catalogue" for t in payload.titles]
    is_new = import_edits.requires_new_project(project, batches)
    return review_catalogue(Project() if is_new else project, titles)


def apply_import(
    project: Project,
    previews: Sequence[ImportPreview],
    *,
    channel: str = "",
    audience: str = "",
    as_candidates: bool = False,
    hold_unlisted: bool = False,
    counted_from: date | None = None,
    job: JobContext = SILENT_JOB,
) -> Project:
    """Return `project` with the valid `previews` imported and their layouts saved.

    `channel` and `audience` are selected from `list_import_choices`. `as_candidates` imports titles
    as unlicensed acquisition candidates. `hold_unlisted` and `counted_from` answer the questions of
    `review_catalogues`.
    """
    payloads = [preview.payload for preview in previews if preview.payload]
    history_files = [
        (preview, batch)
        for preview in previews
        for batch in (preview.payload.batches if preview.payload else ())
        if batch.kind == "history"
    ]
    if len(history_files) > 1:
        check_files_share_unit(
            [
                (batch.name, decode_columns(batch, UNIT_COLUMNS), preview.requested_layout)
                for preview, batch in history_files
            ]
        )
    titles = [title for payload in payloads for title in payload.titles]
    if as_candidates:
        titles = [replace(title, source="candidate") for title in titles]
    elif hold_unlisted and titles:
        project = hold_unlisted_titles(project, titles)
    if counted_from:
        titles = date_run_counts(titles, counted_from)
    job.report_progress(0.3, "Carrying the schedule forward")
    project = import_edits.merge_imported_data(
        project,
        batches=[batch for payload in payloads for batch in payload.batches],
        titles=titles,
        channel_name=channel,
    )
    if audience and audience != project.channel.audience:
        project = choose_audience(project, audience)
    for payload in payloads:
        if payload.workbook_edits:
            project = apply_workbook_edits(project, payload.workbook_edits)
    job.raise_if_cancelled()
    logs = {
        payload.key: payload.log.to_json() for payload in payloads if not payload.workbook_edits
    }
    logs = {key: log for key, log in logs.items() if key not in project.import_notes}
    layouts = project.layouts | {
        preview.signature: preview.requested_layout.clear_file_specific_fields().to_json()
        for preview in previews
    }
    return replace(
        project,
        import_notes=project.import_notes | logs,
        layouts={key: saved for key, saved in layouts.items() if saved != FileLayout().to_json()},
    )
