"""The Timetables sheet: the weekday and weekend timetables."""

from datetime import date

import numpy as np
import pandas as pd

from daypart.core.exporting.export_data import ExportData, format_date_range
from daypart.core.exporting.page_layout import ExportPalette, get_display_title
from daypart.core.exporting.week_changes import format_weekday_range
from daypart.core.exporting.workbook.sheet_writer import (
    CENTRED_TIME,
    SMALL_TEXT,
    TEXT,
    SheetColumn,
    SheetWriter,
    WorkbookWriter,
    convert_minute_to_time,
)
from daypart.core.schedule.clock import BroadcastClock
from daypart.core.schedule.episode_labels import format_episode_label
from daypart.core.schedule.timetable import TimetableSlot, build_timetable

_COLUMN_WIDTHS = (44, 44, 170, 84, 104, 64, 210)


def write_timetable_sheet(writer: WorkbookWriter) -> None:
    export_data, palette = writer.export_data, ExportPalette(writer.export_data)
    sheet_columns = [
        SheetColumn("From", CENTRED_TIME),
        SheetColumn("To", CENTRED_TIME),
        SheetColumn("Programme", TEXT),
        SheetColumn("Genre", TEXT),
        SheetColumn("Episodes", TEXT),
        SheetColumn("Projected", writer.get_rating_style()),
        SheetColumn("Except", SMALL_TEXT),
    ]
    sheet = SheetWriter(writer, "Timetables", _COLUMN_WIDTHS)
    sheet.write_heading(
        export_data.format_heading("Timetables"),
        "What most of the days show in each slot, with its mean projected rating on those days.",
    )
    for week_forecast in export_data.week_forecasts:
        dates = format_date_range(week_forecast.week, week_forecast.week)
        for column in build_timetable(week_forecast.airings, export_data.clock, week_forecast.week):
            sheet.write_section(f"{column.name} ({format_weekday_range(column.days)}), {dates}")
            sheet.write_header(sheet_columns)
            for slot in column.slots:
                styles = [sheet_column.style for sheet_column in sheet_columns]
                if fill := palette.get_fill_colour(slot.typical_airing):
                    styles[2] = TEXT | {"bg_color": fill}
                sheet.write_row(_build_row(slot, export_data), styles)
        sheet.end_page()


def _build_row(slot: TimetableSlot, export_data: ExportData) -> list[object]:
    typical_airing = slot.typical_airing
    title = export_data.project.catalogue.get(typical_airing.title)
    matching_airings = [airing for airing in slot.airings if airing.label == typical_airing.label]
    return [
        *map(convert_minute_to_time, (slot.minute, slot.end)),
        get_display_title(typical_airing),
        title.genre if title else "",
        format_episode_label(matching_airings).removeprefix("Ep "),
        pd.Series(
            [export_data.projected_by_id.get(airing.id, np.nan) for airing in matching_airings]
        ).mean(),
        _format_exceptions(slot),
    ]


def _format_exceptions(slot: TimetableSlot) -> str:
    """List the days on which another title fills most of `slot`.

    A late start is not an exception.
    """
    days_by_title: dict[str, list[date]] = {}
    for day, airings in slot.differences:
        slot_start = BroadcastClock.to_datetime(day, slot.minute)
        slot_end = BroadcastClock.to_datetime(day, slot.end)
        dominant_airing = max(
            airings, key=lambda a: min(a.end, slot_end) - max(a.start, slot_start), default=None
        )
        if dominant_airing is None or dominant_airing.label != slot.typical_airing.label:
            days_by_title.setdefault(
                get_display_title(dominant_airing) if dominant_airing else "–", []
            ).append(day)
    return "\n".join(
        f"{format_weekday_range(days)}: {title}" for title, days in days_by_title.items()
    )
