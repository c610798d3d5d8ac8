"""germany.csv, its tenfold enlargements, and its last week as a separate import."""

from pathlib import Path

import pandas as pd

from benchmarks.measurement import SHARED_DIRECTORY

GERMANY_PATH = SHARED_DIRECTORY / "data" / "ratings" / "germany.csv"
_LAST_MONDAY = "2026-10-12"
_COPY_COUNT = 10


def add_channel_copies(table: pd.DataFrame) -> pd.DataFrame:
    """Add nine copies under other channel names."""
    copies = (table.assign(channel=table["channel"] + f" {n}") for n in range(1, _COPY_COUNT))
    return pd.concat([table, *copies])


def add_earlier_copies(table: pd.DataFrame) -> pd.DataFrame:
    """Add nine copies before the rows of `table`, each shifted by whole weeks."""
    dates = pd.to_datetime(table["date"])
    span = pd.Timedelta(weeks=(dates.max() - dates.min()).days // 7 + 1)
    return pd.concat(
        table.assign(date=(dates - n * span).dt.strftime("%Y-%m-%d"))
        for n in reversed(range(_COPY_COUNT))
    )


def split_last_week(table: pd.DataFrame, directory: Path) -> None:
    """Write past.csv, the last week as week.csv, and that week without ratings as schedule.csv."""
    is_past = table["date"] < _LAST_MONDAY
    table[is_past].to_csv(directory / "past.csv", index=False)
    week = table[~is_past]
    week.to_csv(directory / "week.csv", index=False)
    week.drop(columns=["rating", "share"]).to_csv(directory / "schedule.csv", index=False)
