"""User-facing summaries of a file's contents and of the effect of importing it."""

import pandas as pd

from daypart.core.history.table_schemas import KEY_COLUMNS, TableKind
from daypart.core.importing.file_layout import FileKind
from daypart.core.importing.parsed_file import ParsedFile
from daypart.core.project.import_batch import ImportBatch
from daypart.core.project.import_edits import requires_new_project
from daypart.core.project.project import Project
from daypart.core.project.workbook_edits import apply_workbook_edits
from daypart.core.text import format_count, format_date

_ROW_NOUNS: dict[FileKind, str] = {
    "history": "broadcast",
    "schedule": "programme",
    "catalogue": "title",
    "breaks": "ad break",
    "minutes": "time band",
    "viewing": "viewing",
    "reviews": "review",
}


def format_timestamp_range(timestamps: pd.Series[pd.Timestamp]) -> str:
    if timestamps.isna().all():
        return ""
    first, last = (format_date(timestamp) for timestamp in (timestamps.min(), timestamps.max()))
    return first if first == last else f"{first} to {last}"


def describe_contents(parsed_file: ParsedFile) -> str:
    """Return a summary such as `861 broadcasts, 1 Oct 2024 to 31 Oct 2024, 20 audiences`."""
    table = parsed_file.select_columns(["start", "time", "channel", "audience"])
    parts = [format_count(len(parsed_file.rows), _ROW_NOUNS[parsed_file.kind])]
    parts += [format_timestamp_range(table[name]) for name in ("start", "time") if name in table]
    for name in ("channel", "audience"):
        if name in table and len(names := table[name].unique()) > 1:
            parts.append(format_count(len(names), name))
        elif name == "channel" and name in table:
            parts += list(names)
    if len(parsed_file.breaks):
        parts.append(format_count(len(parsed_file.breaks), "ad break"))
    return ", ".join(filter(None, parts))


def describe_import_effect(
    project: Project, parsed_file: ParsedFile, batches: list[ImportBatch]
) -> str:
    """Describe how the import would change `project`.

    Raise DaypartError for an exported workbook that does not apply to it.
    """
    if parsed_file.workbook_edits:
        apply_workbook_edits(project, parsed_file.workbook_edits)
        edits = format_count(parsed_file.workbook_edits.edit_count, "edit")
        return f"Daypart exported this workbook. Its weeks, with {edits}, replace the plan's."
    if parsed_file.kind == "catalogue":
        existing_count = sum(title.name in project.catalogue for title in parsed_file.titles)
        return (
            f"The catalogue has {existing_count:,} of them, and will be updated."
            if existing_count
            else ""
        )
    if all(batch.digest in project.imports for batch in batches):
        return "These rows have been imported before, so nothing will be added."
    if requires_new_project(project, batches):
        return "Your data will start a project of its own. The demo channel stays as it is."
    return " ".join(
        filter(
            None,
            (
                _describe_revisions(project, parsed_file.kind, parsed_file),
                _describe_channel_effect(project, parsed_file),
            ),
        )
    )


def _describe_revisions(project: Project, kind: TableKind, parsed_file: ParsedFile) -> str:
    if not project.get_batches(kind):
        return ""
    keys = [key for key in KEY_COLUMNS[kind] if key != "audience"]
    table = parsed_file.select_columns(keys, project.default_channel_name).drop_duplicates()
    existing = project.get_merged_table(kind).decode_columns(keys)
    existing = existing[existing[keys[0]].isin(table[keys[0]].unique())]
    existing_count = len(table.merge(existing.drop_duplicates()))
    return (
        f"The project has {existing_count:,} of these already, which the file will replace."
        if existing_count
        else ""
    )


def _describe_missing_audience(project: Project, channel_rows: pd.DataFrame) -> str:
    target = project.channel.audience
    if target and not channel_rows["audience"].isin(["", target]).any():
        return f"It has no ratings for {target}, so they count only when the target is changed."
    return ""


def _describe_channel_effect(project: Project, parsed_file: ParsedFile) -> str:
    channel_name = project.channel.name
    if parsed_file.kind not in ("history", "schedule"):
        return ""
    if not channel_name or (parsed_file.kind == "history" and not project.get_batches("history")):
        return "The plan will start from this schedule." if parsed_file.kind == "schedule" else ""
    table = parsed_file.select_columns(
        ["channel", "audience", "start"], project.default_channel_name
    )
    channel_rows = table[table["channel"] == channel_name]
    if channel_rows.empty:
        advice = " If they are your own, give the channel's name under Options."
        return f"None is on {channel_name}, so they count as competitors'." + advice * (
            table["channel"].nunique() == 1
        )
    if parsed_file.kind == "history":
        return _describe_missing_audience(project, channel_rows)
    rated_starts = project.dataset.own_history["start"]
    future_starts = (
        channel_rows["start"][channel_rows["start"] > rated_starts.max()]
        if len(rated_starts)
        else channel_rows["start"]
    )
    if future_starts.empty:
        return "The ratings show that these days have aired, so the plan stays as it is."
    return f"The plan will follow this schedule: {format_timestamp_range(future_starts)}."
