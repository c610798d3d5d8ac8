"""The best rated airings and titles of a period."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from daypart.core.array_types import IntArray
from daypart.core.reports.airing_groups import group_by_title
from daypart.core.reports.daypart_shares import get_daypart_mask
from daypart.core.reports.ratings_index import MIN_PROGRAMME_MINUTES, ChannelRatings, Period
from daypart.core.schedule.catalogue import Catalogue
from daypart.core.schedule.rules import TimeWindow

MAX_RANKED_ROWS = 200


@dataclass(frozen=True)
class RankingFilter:
    period: Period
    hours: TimeWindow = TimeWindow()  # noqa: RUF009
    """An airing belongs to the hours that contain its midpoint."""
    genre: str = ""


def list_ranked_genres(channels: Sequence[ChannelRatings], catalogue: Catalogue) -> list[str]:
    genres = {title.genre for title in catalogue.values()}
    genres.update(*(ratings.genres for ratings in channels))
    return sorted(genres - {""}, key=str.casefold)


def rank_airings(
    channels: Sequence[ChannelRatings], selection: RankingFilter, catalogue: Catalogue
) -> pd.DataFrame:
    """Return `get_airings` for the best rated airings on `channels`, with their `rank`."""
    selected = [(ratings, _select_positions(ratings, selection, catalogue)) for ratings in channels]
    values = np.sort(
        np.concatenate([ratings.ratings[positions] for ratings, positions in selected])
    )
    threshold = values[-MAX_RANKED_ROWS:].min(initial=np.inf)
    return _rank_tables(
        [
            ratings.get_airings(positions[ratings.ratings[positions] >= threshold])
            for ratings, positions in selected
        ]
    )


def rank_titles(
    channels: Sequence[ChannelRatings], selection: RankingFilter, catalogue: Catalogue
) -> pd.DataFrame:
    """Return `summarise_airings` for the best rated titles, with their `channel` and `rank`."""
    tables = []
    for ratings in channels:
        groups = group_by_title(ratings, _select_positions(ratings, selection, catalogue))
        means = groups.compute_means(ratings.ratings[groups.positions])
        is_top = means >= np.sort(means)[-MAX_RANKED_ROWS:].min(initial=np.inf)
        top_groups = group_by_title(ratings, groups.positions[is_top[groups.group_indices]])
        tables.append(top_groups.summarise_airings().assign(channel=ratings.name))
    return _rank_tables(tables)


def _rank_tables(tables: list[pd.DataFrame]) -> pd.DataFrame:
    table = pd.concat(tables, ignore_index=True)
    table = table.sort_values("rating", ascending=False, kind="stable").head(MAX_RANKED_ROWS)
    return table.assign(rank=table["rating"].rank(method="min", ascending=False).astype(int))


def _select_positions(
    ratings: ChannelRatings, selection: RankingFilter, catalogue: Catalogue
) -> IntArray:
    """The catalogue's genre, which the user can edit, takes precedence over an airing's."""
    positions = ratings.find_period_positions(selection.period)
    minutes = ratings.minutes[positions]
    is_in_hours = get_daypart_mask(selection.hours, ratings.get_start_minutes(positions), minutes)
    positions = positions[is_in_hours & (minutes >= MIN_PROGRAMME_MINUTES)]
    if selection.genre:
        entries = map(catalogue.get, ratings.titles)
        title_genres = np.array([entry.genre if entry else "" for entry in entries], object)
        genres = title_genres[ratings.title_codes[positions]]
        own_genres = ratings.rows["genre"].take(positions).to_numpy(object)
        positions = positions[np.where(genres == "", own_genres, genres) == selection.genre]
    return positions
