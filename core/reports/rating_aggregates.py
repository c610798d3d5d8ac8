"""Duration-weighted aggregates of airings and their ratings."""

import numpy as np
import pandas as pd

from daypart.core.schedule.clock import BroadcastClock


def expand_to_minutes(table: pd.DataFrame, clock: BroadcastClock) -> pd.DataFrame:
    """Return one row per programme minute, with its broadcast `day`, `week`, `hour` and `part`.

    An unweighted mean over these rows is a duration-weighted mean over the airings.
    """
    filled = table[table["title"] != ""].reset_index(drop=True)
    rows = filled.loc[filled.index.repeat(filled["minutes"].astype(int))]
    offsets = rows.groupby(level=0).cumcount().to_numpy().astype("timedelta64[m]")
    timestamps = rows["start"].to_numpy("datetime64[m]") + offsets
    return rows.assign(
        day=clock.get_broadcast_days(timestamps),
        week=clock.get_week_starts(timestamps),
        hour=clock.get_broadcast_minutes(timestamps) // 60,
        part=np.where(clock.get_weekend_mask(timestamps), "Weekend", "Weekday"),
    ).reset_index(drop=True)


def aggregate_by_genre(minutes: pd.DataFrame, max_groups: int) -> pd.DataFrame:
    """Return hours, airtime share and mean projected rating of the `max_groups` largest genres.

    Groups by title if no airing has a genre.
    """
    has_genres = (minutes["genre"] != "").any()
    names = minutes["genre"].replace("", "No genre") if has_genres else minutes["title"]
    sizes = names.value_counts()
    groups = minutes.groupby(names)["projected"]
    table = pd.DataFrame(
        {"hours": sizes / 60, "share": sizes / len(minutes), "projected": groups.mean()}
    )
    table = table.sort_values("hours", ascending=False, kind="stable")
    return table.head(max_groups).rename_axis("Genre" if has_genres else "Title")
