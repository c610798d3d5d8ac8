"""Synthetic catalogues and viewing logs with known ground truth."""

from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from daypart.core.history.table_schemas import coerce_to_schema
from daypart.core.schedule.catalogue import Title

GENRE_WORDS = {
    "Crime": "detective murder police witness gang alibi robbery prison",
    "Nature": "whale forest river migration wolves reef jungle glacier",
    "Cookery": "chef kitchen recipe baking restaurant spices pastry feast",
}
LOG_START = datetime(2026, 1, 1, 20)


def generate_titles(titles_per_genre=20, seed=0):
    """Return titles named like `Crime 3`, each described by three of its genre's words."""
    rng = np.random.default_rng(seed)
    return [
        Title(f"{genre} {n}", 50, genre, description=" ".join(rng.permutation(words.split())[:3]))
        for genre, words in GENRE_WORDS.items()
        for n in range(titles_per_genre)
    ]


def build_viewing_log(rows):
    return coerce_to_schema(
        "viewing", pd.DataFrame(rows, columns=["viewer", "title", "time", "score"])
    )


def generate_fan_log(titles, group_sizes, seed=0):
    """Return a log of viewers who watch 60% of one genre (score 9) and 5% of the rest (score 3)."""
    rng = np.random.default_rng(seed)
    return build_viewing_log(
        (
            f"{genre} fan {n}",
            title.name,
            LOG_START + timedelta(rng.random() * 90),
            9 if is_favourite_genre else 3,
        )
        for genre, size in group_sizes.items()
        for n in range(size)
        for title in titles
        if rng.random() < (0.6 if (is_favourite_genre := title.genre == genre) else 0.05)
    )


def generate_catch_up_log(generate_requests):
    """Return a log with a launch every other day.

    `generate_requests(n)` gives the (viewer, day) pairs of title n.
    """
    return build_viewing_log(
        (viewer, f"Title {n}", LOG_START + timedelta(2 * n + day), np.nan)
        for n in range(70)
        for viewer, day in generate_requests(n)
        if 2 * n + day < 140
    )
