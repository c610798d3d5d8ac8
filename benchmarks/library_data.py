"""Loaders that convert the JustWatch and MovieLens data sets to Daypart titles and viewing logs."""

import ast
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import pandas as pd

from benchmarks.measurement import SHARED_DIRECTORY
from daypart.core.history.table_schemas import coerce_to_schema
from daypart.core.schedule.catalogue import Title

DATA_DIRECTORY = SHARED_DIRECTORY / "data" / "library"


def _deduplicate_names(names: pd.Series) -> pd.Series:
    """Make duplicate names unique with trailing spaces, which add no token."""
    return names + names.groupby(names).cumcount().map(lambda count: " " * count)


@cache
def load_justwatch() -> list[Title]:
    """Load the titles without post-release data: scores, TMDb popularity and number of seasons."""
    frame = pd.read_csv(DATA_DIRECTORY / "titles.csv", keep_default_na=False)
    credits = pd.read_csv(DATA_DIRECTORY / "credits.csv", keep_default_na=False)
    people = credits["name"].str.replace(",", "").groupby([credits["id"], credits["role"]])
    names_by_role = people.agg(", ".join).to_dict()
    titles = []
    for row in frame.assign(title=_deduplicate_names(frame["title"])).itertuples():
        genre, *tags = ast.literal_eval(row.genres) or [""]
        titles.append(
            Title(
                row.title,
                row.runtime,
                genre,
                tags=", ".join(tags),
                next_episode=1 if row.type == "SHOW" else None,
                year=row.release_year,
                country=", ".join(ast.literal_eval(row.production_countries)),
                cast=names_by_role.get((row.id, "ACTOR"), ""),
                director=names_by_role.get((row.id, "DIRECTOR"), ""),
                description=row.description,
                certificate=row.age_certification,
                popularity=float(row.imdb_votes) if row.imdb_votes else None,
            )
        )
    return titles


@cache
def load_movielens() -> tuple[list[Title], pd.DataFrame]:
    """Films with name, year and genres, and the ratings as a viewing log. Tags are not read."""
    films = pd.read_csv(DATA_DIRECTORY / "movielens" / "movies.csv", index_col="movieId")
    years = films["title"].str.extract(r"\((\d{4})\)\s*$")[0].fillna(0).astype(int)
    names = _deduplicate_names(films["title"].str.replace(r"\s*\(\d{4}\)\s*$", "", regex=True))
    genres = films["genres"].replace("(no genres listed)", "").str.split("|")
    titles = [
        Title(name, 0, genre, tags=", ".join(tags), year=year or None)
        for name, (genre, *tags), year in zip(names, genres, years, strict=True)
    ]
    ratings = pd.read_csv(DATA_DIRECTORY / "movielens" / "ratings.csv")
    log = pd.DataFrame(
        {
            "viewer": ratings["userId"].astype(str),
            "title": ratings["movieId"].map(names),
            "time": pd.to_datetime(ratings["timestamp"], unit="s"),
            "score": ratings["rating"],
        }
    )
    # MovieLens orders a viewer's ratings by film, so shuffle ties in time.
    log = log.sample(frac=1, random_state=0).sort_values("time", kind="stable")
    return titles, coerce_to_schema("viewing", log)


def replicate_titles(titles: Sequence[Title], copy_count: int) -> list[Title]:
    """Return `copy_count` copies of `titles` with unique names and cast, for timing."""
    return [
        replace(title, name=f"{title.name} #{copy}", cast=title.cast.replace(",", f" {copy},"))
        for copy in range(copy_count)
        for title in titles
    ]
