"""Reads the edits in an exported workbook by comparing it with its hidden metadata sheet."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import msgspec

from daypart.core.errors import DaypartError
from daypart.core.exporting.round_trip_metadata import (
    LIST_SHEET,
    METADATA_SHEET,
    ExportedAiring,
    WorkbookHeader,
)
from daypart.core.importing.formats.cells import RawSheet, RawWorkbook
from daypart.core.importing.round_trip.sheet_diff import (
    EditedAiring,
    SheetEdits,
    diff_grid_sheet,
    diff_list_sheet,
    read_list_estimates,
)
from daypart.core.project.workbook_edits import WorkbookEdits
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.edits.placement import trim_airing
from daypart.core.schedule.episode_labels import format_episode_label
from daypart.core.schedule.plan import Airing
from daypart.core.serialisation import decode_json


def read_workbook_edits(workbook: RawWorkbook) -> WorkbookEdits | None:
    """Return the weeks with the edits of both the grid and the list sheets.

    Return None if `workbook` has no metadata sheet.
    """
    sheets = {sheet.name: sheet for sheet in workbook.sheets}
    if METADATA_SHEET not in sheets:
        return None
    header, entries = _decode_metadata(sheets[METADATA_SHEET])
    optional_edits = [
        diff_grid_sheet(sheet, entries, header.clock)
        for sheet in workbook.sheets
        if sheet.name.startswith("Grid")
    ]
    estimates = []
    if LIST_SHEET in sheets and sheets[LIST_SHEET].codes.any():
        optional_edits.append(diff_list_sheet(sheets[LIST_SHEET], entries))
        estimates = read_list_estimates(sheets[LIST_SHEET])
    if not (edits := list(filter(None, optional_edits))):
        raise DaypartError("it was exported by Daypart, but has neither its grid nor its list.")
    exported = [entry.airing for entry in entries]
    placements = _resolve_placements(edits, exported, header)
    removed_ids = {airing_id for sheet_edits in edits for airing_id in sheet_edits.removed_ids}
    occupied_spans = [(edited.airing.start, edited.airing.end) for edited in placements]
    remaining = [
        piece
        for airing in exported
        if airing.id not in removed_ids
        for piece in trim_airing(airing, occupied_spans)
    ]
    airings = sorted(
        [*remaining, *(edited.airing for edited in placements)], key=lambda airing: airing.start
    )
    genres = {edited.airing.title: edited.genre for edited in placements}
    genres |= {entry.airing.title: entry.genre for entry in entries}
    titles = {
        airing.title: Title(airing.title, airing.minutes, genres[airing.title], source="history")
        for airing in airings
    }
    changed_starts = {airing.start for airing in set(airings) ^ set(exported)}
    # Without a projection, a typed estimate cannot be told from an exported one.
    changed_starts |= {e.start for e in estimates if e.is_typed and not math.isnan(e.projected)}
    exported_names = {(_get_display_key(airing), airing.episode_title) for airing in exported}
    exported_keys = {key for key, _ in exported_names}
    renamed = [
        airing
        for airing in (edited.airing for edited in placements)
        if (airing.episode_title or _get_display_key(airing) in exported_keys)
        and (_get_display_key(airing), airing.episode_title) not in exported_names
    ]
    return WorkbookEdits(
        header.channel,
        header.clock,
        header.weeks,
        tuple(airings),
        titles,
        len(changed_starts),
        tuple(renamed),
        tuple(estimates),
    )


def _decode_metadata(sheet: RawSheet) -> tuple[WorkbookHeader, list[ExportedAiring]]:
    lines = [str(sheet.get_cell(row, 0)) for row in sheet.find_non_empty_rows().tolist()]
    try:
        header = decode_json("".join(lines[:1]), WorkbookHeader)
        return header, [decode_json(line, ExportedAiring) for line in lines[1:]]
    except msgspec.MsgspecError:
        raise DaypartError(
            f"its hidden sheet {METADATA_SHEET} was modified, or written by a newer Daypart. "
            "Delete that sheet to import the rest as an ordinary schedule."
        ) from None


def _resolve_placements(
    edits: Sequence[SheetEdits], exported: Sequence[Airing], header: WorkbookHeader
) -> list[EditedAiring]:
    """Return the new and modified airings by start time.

    An identical edit on both sheets counts once.
    """
    exported_by_start = {airing.start: airing for airing in exported}
    exported_by_display_key = {
        _get_display_key(airing): airing for airing in reversed(exported) if airing.listed_title
    }
    placements: dict[tuple[object, ...], EditedAiring] = {}
    for edited in (edited for sheet_edits in edits for edited in sheet_edits.edited_airings):
        new, replaced = edited.airing, exported_by_start.get(edited.airing.start)
        if not any(
            0 <= (header.clock.get_broadcast_day(new.start) - week).days < 7
            for week in header.weeks
        ):
            raise DaypartError(f"{edited.location}: {new.start:%d %b %Y %H:%M} is in another week.")
        resolved = _resolve_airing(
            edited, replaced, exported_by_display_key.get(_get_display_key(new))
        )
        placements[new.start, new.minutes, new.title] = replace(edited, airing=resolved)
    ordered = sorted(placements.values(), key=lambda edited: edited.airing.start)
    for earlier, later in pairwise(ordered):
        if earlier.airing.end > later.airing.start:
            raise DaypartError(
                f"{earlier.airing.label} in {earlier.location} "
                f"and {later.airing.label} in {later.location} "
                f"both take {later.airing.start:%a %d %b at %H:%M}."
            )
    return ordered


def _get_display_key(airing: Airing) -> tuple[str, str, bool]:
    """Return what identifies a grid block: its title, episode label and repeat flag."""
    label = format_episode_label([airing])
    return airing.listed_title, label, bool(label) and airing.premiere is False


def _resolve_same_title(new: Airing, replaced: Airing) -> Airing:
    """Return the edit of `replaced` that `new` stands for. Another episode leaves the run."""
    is_renamed = new.episode_title.split() != replaced.episode_title.split()
    # An episode title that was left as it was describes the old episodes.
    has_same_episodes = (new.season, new.episodes) == (replaced.season, replaced.episodes)
    name = new.episode_title if is_renamed else replaced.episode_title * has_same_episodes
    if (new.season, new.episode, new.premiere) != (
        replaced.season,
        replaced.episode,
        replaced.premiere,
    ):
        return replace(new, run="", lag=None, episode_title=name)
    if new.episode_count != replaced.episode_count:
        replaced = replaced.replace_episode_count(new.episode_count)
    return replace(
        replaced, minutes=new.minutes, live=new.live, locked=new.locked, episode_title=name
    )


def _resolve_airing(edited: EditedAiring, replaced: Airing | None, source: Airing | None) -> Airing:
    """Return the airing that `edited` stands for.

    `replaced` is the exported airing with the same start, and `source` one with the same title and
    episode.
    """
    new = edited.airing
    if replaced and replaced.listed_title == new.listed_title:
        if not edited.has_all_fields:
            new = replace(new, locked=replaced.locked)
            if new.season is None and new.episode is not None:
                new = replace(new, season=replaced.season)
            is_same_episode = (new.season, new.episode) == (replaced.season, replaced.episode)
            if is_same_episode and _get_display_key(new)[2] == _get_display_key(replaced)[2]:
                new = replace(new, premiere=replaced.premiere)
        return _resolve_same_title(new, replaced)
    if replaced and not source and (new.episode, new.live) == (replaced.episode, replaced.live):
        # Only the title was overwritten, so the other cells still describe the old airing.
        strand = new.strand or (replaced.strand if new.title else "")
        return replace(replaced.replace_title(new.title), minutes=new.minutes, strand=strand)
    if not source:
        return new
    return replace(source, start=new.start, minutes=new.minutes, live=new.live, locked=new.locked)
