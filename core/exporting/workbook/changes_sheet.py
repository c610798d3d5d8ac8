"""The Changes sheet: the planner's changes with reasons, and differences from the previous week."""

from collections.abc import Iterator
from dataclasses import astuple
from functools import partial

from daypart.core.exporting.export_data import ExportData, format_date_range, format_short_date
from daypart.core.exporting.week_changes import find_week_changes
from daypart.core.exporting.workbook.sheet_writer import (
    NOTE_STYLE,
    TEXT,
    CellStyle,
    SheetColumn,
    SheetWriter,
    WorkbookWriter,
)
from daypart.core.planning.proposal import Proposal
from daypart.core.services.accepted_proposals import list_accepted_proposals

_COLUMN_WIDTHS = (96, 80, 230, 260, 76, 70, 70)
_MONEY_STYLE: CellStyle = {"num_format": "+#,##0;-#,##0;0"}


def write_changes_sheet(writer: WorkbookWriter) -> None:
    export_data = writer.export_data
    sheet = SheetWriter(writer, "Changes", _COLUMN_WIDTHS, landscape=True)
    sheet.write_heading(export_data.format_heading("Changes"), export_data.date_range_text)
    for proposal in _list_exported_proposals(export_data):
        _write_proposal(sheet, proposal)
    columns = [
        *(SheetColumn(name, TEXT) for name in ("Days", "Time", "Was", "Now")),
        SheetColumn("Rating then", writer.get_rating_style()),
        SheetColumn("Projected", writer.get_rating_style()),
        SheetColumn("Difference", writer.get_rating_style(signed=True)),
    ]
    for week_forecast in export_data.week_forecasts:
        sheet.write_section(
            f"{format_date_range(week_forecast.week, week_forecast.week)}, against the week before",
            "The earlier rating is measured where that week has aired, and projected otherwise.",
        )
        if week_changes := find_week_changes(export_data, week_forecast):
            round_rating = partial(round, ndigits=export_data.channel.decimals)
            rows = [
                (
                    *astuple(change),
                    round_rating(change.projected) - round_rating(change.previous_rating),
                )
                for change in week_changes
            ]
            sheet.write_table(columns, rows)
        else:
            sheet.write_line("No slot is known to have changed its title.", {})


def _list_exported_proposals(export_data: ExportData) -> Iterator[Proposal]:
    """Yield the given proposal, else the project's accepted ones, cut to the exported weeks."""
    clock, weeks = export_data.clock, {forecast.week for forecast in export_data.week_forecasts}
    given = export_data.proposal
    for proposal in [given] if given else list_accepted_proposals(export_data.project):
        changes = tuple(
            change
            for change in proposal.changes
            if clock.get_week_start(clock.get_broadcast_day(change.start)) in weeks
        )
        if changes == proposal.changes:
            yield proposal
        elif changes:
            yield Proposal(proposal.channel, proposal.objective, changes, week_count=len(weeks))


def _write_proposal(sheet: SheetWriter, proposal: Proposal) -> None:
    clock, is_profit_objective = sheet.writer.export_data.clock, proposal.objective == "profit"
    gain_style = (
        _MONEY_STYLE
        if is_profit_objective
        else sheet.writer.get_rating_style(signed=True, extra_decimals=2)
    )
    sheet.write_section(
        "Made by the planner", f"{proposal.summary} {proposal.optimality_text}".strip()
    )
    if proposal.changes:
        measure = "profit" if is_profit_objective else "mean rating"
        sheet.write_line(f"Gains are projected, on the week's {measure}.", NOTE_STYLE)
        sheet.write_table(
            [
                *(SheetColumn(name, TEXT) for name in ("From", "Time", "Change", "Reason")),
                *(SheetColumn(name, gain_style) for name in ("Gain", "Low", "High")),
            ],
            [
                (
                    format_short_date(clock.get_broadcast_day(change.start)),
                    f"{change.start:%H:%M}",
                    *(change.description, change.reason, change.gain, change.low, change.high),
                )
                for change in proposal.changes
            ],
        )
    for note in proposal.notes:
        sheet.write_line(note, NOTE_STYLE)
