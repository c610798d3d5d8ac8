"""The content of an amendment that is sent out, shared by its workbook and its PDF."""

from dataclasses import dataclass

from daypart.core.errors import DaypartError
from daypart.core.exporting.export_data import format_channel_heading, format_date_range
from daypart.core.project.publishing import Amendment
from daypart.core.schedule.channel import Channel
from daypart.core.schedule.clock import format_clock_time
from daypart.core.view_models.amendment_table import (
    AMENDMENT_HEADINGS,
    AmendmentRow,
    format_amendment_status,
    format_renumbering_note,
    list_amendment_rows,
)

COLUMN_HEADINGS = ("Day", *AMENDMENT_HEADINGS)
COLUMN_WIDTHS = (72, 84, 80, 160, 100, 80, 160, 100)
"""In points."""


@dataclass(frozen=True)
class AmendmentDocument:
    channel: Channel
    heading: str
    subheading: str
    rows: list[AmendmentRow]


def build_amendment_document(amendment: Amendment, channel: Channel) -> AmendmentDocument:
    """Raise `DaypartError` if `amendment` has no changes."""
    if not amendment.previous:
        raise DaypartError("There is no amendment: these weeks have no earlier published version.")
    if not amendment.changes:
        raise DaypartError(
            f"There is no amendment: nothing differs from {amendment.previous_text}."
        )
    clock = channel.clock
    rows = list_amendment_rows(amendment, clock)
    weeks = [clock.get_week_start(row.day) for row in rows]
    dates = format_date_range(min(weeks), max(weeks))
    notes = [
        format_amendment_status(amendment),
        format_renumbering_note(amendment),
        "New values are highlighted",
    ]
    if clock.day_start:
        notes.append(f"A day runs from {format_clock_time(clock.day_start)}")
    return AmendmentDocument(
        channel,
        format_channel_heading(f"Amendment to {dates}", channel),
        " · ".join(filter(None, notes)),
        rows,
    )
