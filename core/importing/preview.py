"""Import preview: a file's parsed contents, with the data needed to correct its layout."""

import hashlib
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from daypart.core.errors import DaypartError, JobCancelledError
from daypart.core.history.channel_inference import list_channels
from daypart.core.importing.canonical_csv import format_canonical_table
from daypart.core.importing.detection.raw_table import RawTable
from daypart.core.importing.file_excerpt import FileExcerpt, build_file_excerpt
from daypart.core.importing.file_layout import (
    ROLE_LABELS,
    AmbiguousLayoutError,
    FileLayout,
    LayoutChoice,
)
from daypart.core.importing.formats.cells import RawWorkbook, format_cell
from daypart.core.importing.formats.format_detection import open_raw_workbook
from daypart.core.importing.import_log import ImportLog, build_import_log
from daypart.core.importing.import_summary import describe_contents, describe_import_effect
from daypart.core.importing.parsed_file import RATING_COLUMN_PREFIX, ParsedFile
from daypart.core.importing.preview_weeks import PreviewWeek, build_preview_weeks
from daypart.core.importing.rating_units import check_rating_units
from daypart.core.importing.reader import (
    compute_layout_signature,
    read_exported_workbook,
    read_workbook,
)
from daypart.core.job import SILENT_JOB, JobContext
from daypart.core.project.channel_edits import get_local_zone
from daypart.core.project.import_batch import ImportBatch
from daypart.core.project.import_edits import requires_new_project
from daypart.core.project.project import Project
from daypart.core.project.workbook_edits import WorkbookEdits
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.clock import BroadcastClock

MAX_PREVIEW_ROWS = 1000
_MAX_PREVIEW_COLUMNS = 60
_EXAMPLE_COUNT = 3
_COLUMN_LABELS = ROLE_LABELS | {
    "start": "Start",
    "audience": "Audience",
    "time": "Time",
    "minutes": "Minutes",
}


@dataclass(frozen=True)
class TableExcerpt:
    headings: tuple[str, ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()


@dataclass(frozen=True, eq=False)
class ImportPayload:
    """The data that one file adds to a project."""

    key: str
    """Content hash: equal for files with equal rows."""
    log: ImportLog
    batches: tuple[ImportBatch, ...]
    titles: tuple[Title, ...]
    workbook_edits: WorkbookEdits | None
    channels: tuple[str, ...]
    """In descending order of viewing."""
    audiences: tuple[str, ...]


@dataclass(eq=False)
class ImportPreview:
    """The result of parsing a file, populated up to the first error.

    Either `payload` or `error_message` is set.
    """

    path: Path
    requested_layout: FileLayout
    """The layout that the user specified, for this file or an earlier one."""
    resolved_layout: FileLayout
    """`requested_layout`, completed with the kind and every column's role."""
    uses_saved_layout: bool = False
    signature: str = ""
    sheet_names: tuple[str, ...] = ()
    raw_excerpt: FileExcerpt = field(default_factory=FileExcerpt)
    examples: dict[str, str] = field(default_factory=dict)
    """Example cells by heading, in file order."""
    parsed_excerpt: TableExcerpt = TableExcerpt()
    weeks: tuple[PreviewWeek, ...] = ()
    """Empty unless the file holds ratings or a schedule."""
    contents: str = ""
    effect: str = ""
    payload: ImportPayload | None = None
    error_message: str = ""
    ambiguous_setting: str = ""
    """The `FileLayout` field that would resolve the error."""
    choices: tuple[LayoutChoice, ...] = ()
    """The likely answers to the question in `error_message`."""


def preview_file(
    path: Path, project: Project, layout: FileLayout | None = None, *, job: JobContext = SILENT_JOB
) -> ImportPreview:
    """Parse `path` for import into `project`.

    If `layout` is None, use the project's saved layout for files with these headings.
    """
    preview = ImportPreview(path, layout or FileLayout(), layout or FileLayout())
    try:
        workbook = open_raw_workbook(
            path, preview.requested_layout.encoding, job.create_subjob(0, 0.7)
        )
        preview.signature = compute_layout_signature(workbook)
        if layout is None:
            workbook = _apply_saved_layout(preview, workbook, project, job.create_subjob(0, 0.7))
        preview.sheet_names = tuple(sheet.name for sheet in workbook.sheets if sheet.name)
        preview.raw_excerpt = build_file_excerpt(workbook, preview.requested_layout.sheet)
        _populate_preview(preview, workbook, project, job)
    except JobCancelledError:
        raise
    except DaypartError as error:
        preview.error_message = f"{path.name}: {error}"
        if isinstance(error, AmbiguousLayoutError):
            preview.ambiguous_setting, preview.choices = error.setting, error.choices
    return preview


def _apply_saved_layout(
    preview: ImportPreview, workbook: RawWorkbook, project: Project, job: JobContext
) -> RawWorkbook:
    """Set the project's layout for this file in `preview`, and return the file opened with it."""
    layouts = {key: FileLayout.from_json(text) for key, text in project.layouts.items()}
    # Headings that were decoded in an uncertain encoding do not give the saved signature.
    encodings = {layout.encoding for layout in layouts.values() if workbook.encoding_samples}
    if preview.signature in layouts:
        encodings = {layouts[preview.signature].encoding}
    for encoding in sorted(encodings):
        try:
            reopened = open_raw_workbook(preview.path, encoding, job) if encoding else workbook
        except AmbiguousLayoutError:
            continue
        signature = compute_layout_signature(reopened) if encoding else preview.signature
        if signature in layouts and layouts[signature].encoding == encoding:
            preview.signature, preview.uses_saved_layout = signature, True
            preview.requested_layout = preview.resolved_layout = layouts[signature]
            return reopened
    return workbook


def _populate_preview(
    preview: ImportPreview, workbook: RawWorkbook, project: Project, job: JobContext
) -> None:
    file_name, channel = preview.path.name, project.channel
    if parsed_file := read_exported_workbook(workbook, file_name, preview.requested_layout):
        preview.resolved_layout = replace(preview.requested_layout, kind="schedule")
        preview.parsed_excerpt = _build_parsed_excerpt(parsed_file.rows)
        batches = []
    else:
        # A project created by this import uses the system time zone.
        local_clock = BroadcastClock(get_local_zone())
        clock = channel.clock if channel.name else local_clock
        parsed_file = _read_into_preview(preview, workbook, clock, channel.name, job)
        batches = parsed_file.encode_batches()
        starts_new_project = requires_new_project(project, batches)
        if starts_new_project and clock.zone != local_clock.zone:
            parsed_file = _read_into_preview(preview, workbook, local_clock, channel.name, job)
            batches = parsed_file.encode_batches()
        if parsed_file.kind == "history" and not starts_new_project:
            check_rating_units(parsed_file, project, preview.requested_layout)
    job.raise_if_cancelled()
    preview.contents = describe_contents(parsed_file)
    preview.effect = describe_import_effect(project, parsed_file, batches)
    preview.payload = _build_payload(parsed_file, batches)


def _read_into_preview(
    preview: ImportPreview,
    workbook: RawWorkbook,
    clock: BroadcastClock,
    own_channel: str,
    job: JobContext,
) -> ParsedFile:
    """Show the best reading in `preview`, even a doubtful one. Raise its error, if it has one."""
    reading = read_workbook(workbook, preview.path.name, preview.requested_layout, clock, job)
    preview.resolved_layout = reading.layout
    preview.examples = _collect_examples(reading.table)
    preview.raw_excerpt = build_file_excerpt(workbook, preview.requested_layout.sheet, reading)
    if reading.parsed_file:
        preview.parsed_excerpt = _build_parsed_excerpt(reading.parsed_file.rows)
        if reading.parsed_file.kind in ("history", "schedule"):
            preview.weeks = build_preview_weeks(reading.parsed_file.rows, clock, own_channel)
    return reading.get_parsed_file()


def _build_payload(parsed_file: ParsedFile, batches: list[ImportBatch]) -> ImportPayload:
    table = parsed_file.select_columns(["channel", "audience", "minutes", "rating"])
    has_channels = parsed_file.kind in ("history", "schedule") and not parsed_file.workbook_edits
    return ImportPayload(
        batches[0].digest
        if batches
        else hashlib.sha256(parsed_file.table.to_csv().encode()).hexdigest(),
        build_import_log(parsed_file),
        tuple(batches),
        parsed_file.titles,
        parsed_file.workbook_edits,
        tuple(list_channels(table.assign(rating=table.get("rating", 1.0)))) if has_channels else (),
        tuple(filter(None, table["audience"].unique())) if "audience" in table else (),
    )


def _collect_examples(table: RawTable) -> dict[str, str]:
    examples = {}
    for heading, codes in zip(table.headings, table.codes[:MAX_PREVIEW_ROWS].T, strict=True):
        example_codes = pd.unique(codes[codes != 0])[:_EXAMPLE_COUNT]
        examples[heading] = " · ".join(
            format_cell(table.dictionary.cells[code])[:60] for code in example_codes
        )
    return examples


def _build_parsed_excerpt(rows: pd.DataFrame) -> TableExcerpt:
    formatted = format_canonical_table(rows.head(MAX_PREVIEW_ROWS))
    formatted = formatted.loc[:, (formatted != "").any()].iloc[:, :_MAX_PREVIEW_COLUMNS]
    return TableExcerpt(
        tuple(
            _COLUMN_LABELS.get(name, name.removeprefix(RATING_COLUMN_PREFIX))
            for name in formatted.columns
        ),
        tuple(formatted.itertuples(index=False, name=None)),
    )
