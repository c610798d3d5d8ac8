"""A programme's audiences, against its channel's over the same days."""

import numpy as np
import pandas as pd

from daypart.core.array_types import IntArray
from daypart.core.project.project import Project
from daypart.core.reports.rating_timeline import divide
from daypart.core.reports.ratings_index import (
    ChannelRatings,
    Period,
    from_day_number,
    to_timeline_minutes,
)


def build_audience_profile(
    project: Project, ratings: ChannelRatings, positions: IntArray
) -> pd.DataFrame:
    """Return `audience`, `rating`, `channel_rating` and `affinity`. Empty for a single audience.

    `rating` covers the airings at `positions`, and `channel_rating` the days that they span.
    `affinity` is 100 times the title's rating over the channel's in that audience, divided by the
    same ratio in the target audience. Above 100, the title leans toward that audience.
    """
    table = project.get_table("history")
    period = Period(*map(from_day_number, ratings.day_numbers[positions[[0, -1]]]))
    span = project.channel.clock.get_day_span(period.first_day, period.day_count)
    low, high = np.searchsorted(table["start"].to_numpy(), np.array(span, "datetime64[s]"))
    rows = table.iloc[low:high]
    if not project.channel.audience:
        rows = rows.iloc[:0]
    rows = rows[
        (rows["channel"] == ratings.name) & (rows["audience"] != "") & rows["rating"].notna()
    ]
    codes, audiences = pd.factorize(rows["audience"])
    is_selected = np.isin(to_timeline_minutes(rows["start"]), ratings.starts[positions])
    minutes = rows["minutes"].fillna(1).to_numpy()
    rating, channel_rating = (
        divide(
            np.bincount(codes, weights * rows["rating"].to_numpy(), len(audiences)),
            np.bincount(codes, weights, len(audiences)),
        )
        for weights in (minutes * is_selected, minutes)
    )
    ratios = divide(rating, channel_rating)
    profile = pd.DataFrame(
        {
            "audience": audiences,
            "rating": rating,
            "channel_rating": channel_rating,
            "affinity": divide(100 * ratios, ratios[audiences == project.channel.audience].sum()),
        }
    ).dropna(subset="rating")
    return profile if len(profile) > 1 else profile.iloc[:0]
