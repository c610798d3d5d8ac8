"""Detection of the titles in a history that are topical, or that may be out of date."""

import re
from datetime import date, timedelta

import numpy as np
import pandas as pd

from daypart.core.array_types import IntArray
from daypart.core.history.channel_dataset import ChannelDataset, select_channel_rows
from daypart.core.history.table_memoisation import memoise_per_table
from daypart.core.history.title_patterns import has_news_name, is_topical
from daypart.core.history.title_slots import count_consecutive_airings
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.clock import MINUTES_PER_WEEK
from daypart.core.schedule.strands import MIN_FILM_MINUTES

_EVENT_NAME_PATTERN = re.compile(
    r"\b(?:live|sports?|sport(?:schau|studio|weekend)|sporza|cup|league|liga|finale?|semi-?final"
    r"|championships?|grand prix|olympi\w*|paralympi\w*|uefa|fifa|em|wm|ek|wk|nba|mlb|nfl|vs"
    r"|football|fu(?:ß|ss)ball\w*|voetbal|fútbol|calcio|handball\w*|tennis|cricket|rugby"
    r"|biathlon|wielrennen|veldrijden|elections?|wahl\w*|verkiezing\w*|elecciones"
    r"|weather|wetter|weer|météo|heute|tagesthemen|brennpunkt|spezial|lotto"
    r"|maga[sz]ine?|talk(?:show)?|debat+e?|gala)\b"
    r"|直播|實況|賽|赛|футбол|выборы|вибори",
    re.IGNORECASE,
)
_CHRISTMAS_PATTERN = re.compile(
    r"christmas|xmas|weihnacht|kerst(?!in)|noël|navidad|\bnatale\b|різдв|рождеств|聖誕|圣诞",
    re.IGNORECASE,
)
_EVENT_RATING_RATIO = 2.0
"""A one-off that rates this many times its hour's median is taken to be an event."""
_MAX_EVENT_DAYS = 2
_MIN_MAGAZINE_WEEKS, _MIN_MAGAZINE_MONTHS = 26, 8
"""In the year up to its last airing. Months count only for a title shorter than a film."""
_MAX_MAGAZINE_CONSECUTIVE_SHARE = 0.1
"""Only a programme that is held in stock has more of its airings back to back."""
_ANNUAL_TOLERANCE_DAYS = 21
_MIN_HOLDER_WEEKS = 26
"""A slot's regular programme has aired in this many weeks of the history."""
_MAX_PREEMPTED_WEEKS = 2
_MAX_FILM_AGE_DAYS, _MAX_PROGRAMME_AGE_DAYS = 730, 365


def find_news_and_events(dataset: ChannelDataset) -> set[str]:
    """Return the channel's aired titles that are topical by genre, name or pattern of airing."""
    names = dataset.own_history["title"].unique()
    suspects = _find_topical_patterns(dataset.history, dataset.channel.name)
    titles = (dataset.catalogue[name] for name in names if name in dataset.catalogue)
    return {
        title.name
        for title in titles
        if is_news_or_event(title) or (not title.genre and title.name in suspects)
    }


def may_be_outdated(title: Title, last_aired: date, week: date) -> bool:
    """Return whether a one-off last aired long ago, or is for the year's end when `week` is not.

    A programme that is shorter than a film is usually factual, and dates sooner.
    """

    def is_year_end(day: date) -> bool:
        return (day.month, day.day) >= (12, 20) or (day.month, day.day) == (1, 1)

    is_seasonal = is_year_end(last_aired) or bool(_CHRISTMAS_PATTERN.search(title.name))
    is_out_of_season = is_seasonal and not is_year_end(week + timedelta(3))
    max_age = _MAX_FILM_AGE_DAYS if title.minutes >= MIN_FILM_MINUTES else _MAX_PROGRAMME_AGE_DAYS
    return is_out_of_season or (week - last_aired).days > max_age


def is_news_or_event(title: Title) -> bool:
    """Return whether the title's genre or name marks it as topical."""
    # A genre is better evidence than a name or a rating.
    has_event_name = not title.genre and bool(_EVENT_NAME_PATTERN.search(title.name))
    return is_topical(title) or has_news_name(title) or has_event_name


@memoise_per_table
def _find_topical_patterns(history: pd.DataFrame, channel_name: str) -> set[str]:
    own_history = select_channel_rows(history, channel_name)
    codes, names = pd.factorize(own_history["title"])
    starts = own_history["start"].to_numpy("datetime64[m]")
    rows = pd.DataFrame(
        {
            "code": codes,
            "minute": starts.astype(np.int64),
            "day": starts.astype("datetime64[D]").astype(np.int64),
            "minutes": own_history["minutes"].to_numpy(),
            "rating": own_history["rating"].to_numpy(),
            "is_consecutive": count_consecutive_airings(own_history).to_numpy() > 1,
        }
    )
    is_one_off = rows.groupby("code")["day"].nunique() <= _MAX_EVENT_DAYS
    usual_ratings = rows.groupby(rows["minute"] // 60 % 24)["rating"].transform("median")
    is_outlier = (rows["rating"] > _EVENT_RATING_RATIO * usual_ratings).groupby(codes).any()
    is_numbered = own_history["episode"].notna().groupby(codes).any()
    is_topical_pattern = (is_one_off & (is_outlier | _find_preempting_titles(rows))) | (
        ~is_numbered & (_find_magazines(rows) | _find_annual_events(rows))
    )
    return set(names[is_topical_pattern.to_numpy()])


def _find_magazines(rows: pd.DataFrame) -> pd.Series:
    """Return, by title code, whether it has a new edition all year round."""
    last_year = rows[rows["day"] > rows.groupby("code")["day"].transform("max") - 365]
    periods = last_year.assign(week=last_year["day"] // 7, month=last_year["day"] // 30)
    by_title = periods.groupby("code")
    is_monthly = (by_title["month"].nunique() >= _MIN_MAGAZINE_MONTHS) & (
        by_title["minutes"].max() < MIN_FILM_MINUTES
    )
    is_year_round = is_monthly | (by_title["week"].nunique() >= _MIN_MAGAZINE_WEEKS)
    return is_year_round & (by_title["is_consecutive"].mean() <= _MAX_MAGAZINE_CONSECUTIVE_SHARE)


def _find_annual_events(rows: pd.DataFrame) -> pd.Series:
    """Return, by title code, whether it has returned at least twice, and always after a year."""
    gaps = rows.groupby("code")["day"].diff()
    is_annual = (gaps - 365).abs() <= _ANNUAL_TOLERANCE_DAYS
    annual_counts = is_annual.groupby(rows["code"]).sum()
    return_counts = (gaps > _ANNUAL_TOLERANCE_DAYS).groupby(rows["code"]).sum()
    return (annual_counts >= 2) & (annual_counts == return_counts)


def _find_preempting_titles(rows: pd.DataFrame) -> pd.Series:
    """Return, by title code, whether its best-rated airing interrupted a regular programme."""
    best = rows.loc[rows["rating"].fillna(0).groupby(rows["code"]).idxmax()]
    starts, codes = rows["minute"].to_numpy(), rows["code"].to_numpy()
    offsets = MINUTES_PER_WEEK * np.arange(1, _MAX_PREEMPTED_WEEKS + 1)
    middles = (best["minute"] + best["minutes"].fillna(0) // 2).to_numpy()[:, None]
    ends = starts + rows["minutes"].to_numpy()

    def find_titles_on_air(times: IntArray) -> IntArray:
        indices = (np.searchsorted(starts, times, "right") - 1).clip(0)
        return np.where((starts[indices] <= times) & (times < ends[indices]), codes[indices], -1)

    before, after = find_titles_on_air(middles - offsets), find_titles_on_air(middles + offsets)
    week_counts = (rows["day"] // 7).groupby(codes).nunique().to_numpy()
    resumes = (before[:, :, None] == after[:, None, :]).any(axis=2)
    is_regular = (before >= 0) & (week_counts[before] >= _MIN_HOLDER_WEEKS)
    return pd.Series((resumes & is_regular).any(axis=1))
