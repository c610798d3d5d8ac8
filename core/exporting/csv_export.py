"""The plan as a flat table with one row per programme, and as CSV."""

import pandas as pd

from daypart.core.exporting.csv_encoding import encode_csv
from daypart.core.exporting.export_data import ExportData

_YES_NO = {1: "yes", 0: "no"}


def build_list_table(export_data: ExportData) -> pd.DataFrame:
    """Return the exported columns, with calendar dates and clock times. Open slots are omitted."""
    table = export_data.table[export_data.table["title"] != ""]
    return pd.DataFrame(
        {
            "channel": table["channel"],
            "date": table["start"].dt.date,
            "start": table["start"].dt.time,
            "minutes": table["minutes"].astype(int),
            "title": table["title"],
            "genre": table["genre"],
            **{
                name: table[name].round(export_data.channel.decimals + 2)
                for name in ("projected", "low", "high")
            },
            "episode": table["episode"].astype("Int64"),
            **{
                name: table[name].astype(float).map(_YES_NO)
                for name in ("premiere", "live", "locked")
            },
            **{name: table[name].astype("Int64") for name in ("season", "episode_to")},
            "episode_title": table["episode_title"],
            **{
                name: table[name].round(decimals)
                for name, decimals in (("share", 2), ("estimate", export_data.channel.decimals + 2))
                if table[name].notna().any()
            },
        }
    )


def render_csv(export_data: ExportData) -> bytes:
    rows = build_list_table(export_data)
    rows["start"] = [f"{start:%H:%M}" for start in rows["start"]]
    return encode_csv(rows, export_data.csv_style)
