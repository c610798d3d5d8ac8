"""The Balance demand sheet: the programme that demand calls for in each slot, and its gain."""

from itertools import chain

from daypart.core.exporting.export_data import format_date_range
from daypart.core.exporting.week_changes import format_weekday_range
from daypart.core.exporting.workbook.sheet_writer import (
    CENTRED_TIME,
    ONE_DECIMAL,
    SMALL_TEXT,
    TEXT,
    TWO_DECIMALS,
    SheetColumn,
    SheetWriter,
    WorkbookWriter,
    convert_minute_to_time,
)
from daypart.core.planning.demand_balance import SlotBalance
from daypart.core.services.demand_balance import compute_demand_balance

_COLUMN_WIDTHS = (42, 42, 88, 54, 46, 52, 170, 44, 50, 62, 52, 52, 190, 130)


def write_demand_balance_sheet(writer: WorkbookWriter) -> None:
    export_data = writer.export_data
    if export_data.forecaster is None:
        return
    weeks = [week_forecast.week for week_forecast in export_data.week_forecasts]
    weekly_balances = compute_demand_balance(export_data.project, export_data.forecaster, weeks)
    sheet = SheetWriter(writer, "Balance demand", _COLUMN_WIDTHS, landscape=True)
    note = (
        "Advice, not the plan: for the genre in highest demand, the programme whose score is "
        "nearest to last week's plus the advised change. Bold differs from the plan. Demand and "
        "scores run from 0 to 10. Only what is projected to gain is offered."
    )
    sheet.write_heading(
        export_data.format_heading("Balance demand"),
        " ".join([note, *export_data.missing_data_notes]),
    )
    columns = [
        SheetColumn("From", CENTRED_TIME),
        SheetColumn("To", CENTRED_TIME),
        SheetColumn("Priority genre", TEXT),
        SheetColumn("Demand", ONE_DECIMAL),
        SheetColumn("Last score", ONE_DECIMAL),
        SheetColumn("Advised change", {"num_format": "+0.0;-0.0;0.0"}),
        SheetColumn("Offer", TEXT),
        SheetColumn("Score", ONE_DECIMAL),
        SheetColumn("Break-factor", TWO_DECIMALS),
        SheetColumn("Projected gain", writer.get_rating_style()),
        SheetColumn("Unmet demand", ONE_DECIMAL),
        SheetColumn("Gain if met", writer.get_rating_style()),
        SheetColumn("Alternatives", SMALL_TEXT),
        SheetColumn("Also in demand", SMALL_TEXT),
    ]
    for days in chain.from_iterable(weekly_balances):
        week = export_data.clock.get_week_start(days.days[0])
        sheet.write_section(
            f"{days.name} ({format_weekday_range(days.days)}), {format_date_range(week, week)}"
        )
        sheet.write_header(columns)
        for balance in days.slots:
            offer_style = TEXT | {"bold": bool(balance.offer and not balance.offer.is_current)}
            sheet.write_row(
                _build_row(balance),
                [offer_style if column.name == "Offer" else column.style for column in columns],
            )
        sheet.end_page()


def _build_row(balance: SlotBalance) -> list[object]:
    offer, priority, change = balance.offer, balance.priority, balance.advised_change
    return [
        *map(convert_minute_to_time, (balance.slot.minute, balance.slot.end)),
        *(priority.name, priority.demand, priority.last_score, change and round(change, 1)),
        balance.programme,
        *((offer.score, offer.break_factor, offer.gain or None) if offer else [None] * 3),
        *(balance.unmet_demand or None, balance.unmet_gain),
        *(balance.alternatives_text, balance.unserved_text),
    ]
