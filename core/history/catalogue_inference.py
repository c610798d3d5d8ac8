"""Catalogue entries inferred from a channel's own airings."""

from dataclasses import replace

import pandas as pd

from daypart.core.history.series_inference import infer_series
from daypart.core.schedule.catalogue import Catalogue, Title


def add_aired_titles(catalogue: Catalogue, own_history: pd.DataFrame) -> dict[str, Title]:
    """Add the titles in `own_history` to `catalogue`, and fill in blank fields.

    Explicit values are kept, except an episode count or next episode that the airings have passed.
    """
    titles = dict(catalogue)
    if own_history.empty:
        return titles
    own_history = own_history[own_history["title"] != ""]
    rows = own_history.assign(genre=own_history["genre"].where(own_history["genre"] != ""))
    summary = rows.groupby("title").agg(
        minutes=("minutes", "median"), genre=("genre", "last"), score=("score", "last")
    )
    for name, minutes, genre, score in summary.itertuples():
        title = titles.get(name) or Title(name, max(round(minutes), 1), source="history")
        if not title.genre and isinstance(genre, str):
            title = replace(title, genre=genre)
        if title.score is None and score == score:
            title = replace(title, score=score)
        titles[name] = title
    return infer_series(titles, own_history)
