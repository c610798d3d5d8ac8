"""Bounds on the influence of a mistyped rating. A higher rating never becomes a lower one."""

from dataclasses import replace

import numpy as np

from daypart.core.forecast.features.events import MIN_ESTABLISHED_AIRINGS
from daypart.core.history.channel_dataset import ChannelDataset

CHANNEL_FACTOR = 5
TITLE_FACTOR = 1.5


def limit_outliers(dataset: ChannelDataset) -> ChannelDataset:
    """Return `dataset` with two limits on the ratings above their channel's 98th percentile.

    An established title's best rating is at most `TITLE_FACTOR` times its second best. Ratings
    above `CHANNEL_FACTOR` times the percentile are compressed to at most twice that.
    """
    history, ratings = dataset.history, dataset.history["rating"]
    percentile = ratings.groupby(history["channel"]).transform(
        "quantile", 0.98, interpolation="lower"
    )
    percentile = percentile.where(percentile > 0)
    titles = history.groupby(["channel", "title"], sort=False).ngroup()
    by_title = ratings.groupby(titles)
    is_best = by_title.rank(method="first", ascending=False) == 1
    second_best = ratings.mask(is_best).groupby(titles).transform("max")
    title_limit = np.maximum(TITLE_FACTOR * second_best, percentile)
    is_established = by_title.cumcount() >= MIN_ESTABLISHED_AIRINGS
    ratings = ratings.mask(is_established & (ratings > title_limit), title_limit)
    limit = CHANNEL_FACTOR * percentile
    ratings = ratings.mask(ratings > limit, limit * (2 - limit / ratings))
    return replace(dataset, history=history.assign(rating=ratings))
