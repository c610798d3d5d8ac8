"""A ratings report as a flat table with one row per airing."""

import pandas as pd

from daypart.core.exporting.csv_encoding import CsvStyle, encode_csv
from daypart.core.view_models.ratings_report import RatingsReport

REPORT_TEXT_COLUMNS = ["channel", "title", "episode_title", "competitor", "competitor_title"]
_AIRING_COLUMNS = [
    "minutes", "title", "rating", "share", "slot_average", "index", "overnight", "consolidated",
    "expected", "last_week", "last_year", "season", "episode", "episode_title",
    "competitor", "competitor_title", "competitor_rating",
]  # fmt: skip
_DECIMALS = 8


def build_report_table(report: RatingsReport) -> pd.DataFrame:
    """Return the documented columns, with calendar dates and clock times."""
    airings = report.overnights.airings.rename(columns={"projected": "expected"})
    starts = airings["start"].dt
    times = pd.DataFrame({"channel": airings["channel"], "date": starts.date, "start": starts.time})
    return pd.concat([times, airings[_AIRING_COLUMNS].round(_DECIMALS)], axis=1)


def render_report_csv(report: RatingsReport, csv_style: CsvStyle) -> bytes:
    rows = build_report_table(report)
    rows["start"] = [f"{start:%H:%M}" for start in rows["start"]]
    for name in ("minutes", "season", "episode"):
        rows[name] = rows[name].round().astype("Int64")
    return encode_csv(rows, csv_style)
