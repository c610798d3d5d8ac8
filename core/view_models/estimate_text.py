"""Text on the user's estimates, and the past airings that one can be likened to."""

import math
from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np
import pandas as pd

from daypart.core.array_types import IntArray
from daypart.core.history.table_memoisation import memoise_per_table
from daypart.core.schedule.channel import Channel
from daypart.core.schedule.estimates import AiringEstimate
from daypart.core.services.estimate_scores import EstimateScore
from daypart.core.text import format_count

MAX_PAST_AIRINGS = 200


class PastAiring(NamedTuple):
    start: datetime
    channel: str
    title: str
    minutes: float
    rating: float

    @property
    def description(self) -> str:
        return f"{self.title} on {self.channel}, {self.start:%d %b %Y %H:%M}"


def search_past_airings(history: pd.DataFrame, query: str) -> list[PastAiring]:
    """Return the highest-rated airings whose title has every word of `query`."""
    ratings = history["rating"].reset_index(drop=True)
    if words := query.casefold().split():
        codes, titles = _factorise_titles(history)
        is_match = np.array([all(word in title for word in words) for title in titles], bool)
        ratings = ratings[is_match[codes]]
    row_indices = ratings.dropna().nlargest(MAX_PAST_AIRINGS).index.to_numpy()
    strongest = history.take(row_indices)[list(PastAiring._fields)]
    return [PastAiring(*row) for row in strongest.itertuples(index=False)]


@memoise_per_table
def _factorise_titles(history: pd.DataFrame) -> tuple[IntArray, list[str]]:
    """Return each row's index into the distinct titles, and those titles in folded case."""
    codes, titles = pd.factorize(history["title"])
    return codes, [title.casefold() for title in titles]


def describe_basis(estimate: AiringEstimate) -> str:
    """Return how the estimate was given, or "" for a plain number."""
    if estimate.kind == "percent":
        return f"{estimate.value:+g}% on the model"
    return f"like {estimate.like}" if estimate.kind == "like" else ""


def describe_estimate(estimate: AiringEstimate, model_rating: float, channel: Channel) -> str:
    rating = channel.format_rating(estimate.compute_rating(model_rating))
    sentences = (
        ", ".join(filter(None, (f"Your estimate: {rating}", describe_basis(estimate)))),
        "" if math.isnan(model_rating) else f"The model: {channel.format_rating(model_rating)}",
        estimate.note,
    )
    return ". ".join(filter(None, sentences))


def format_score_status(score: EstimateScore) -> str:
    if math.isnan(score.actual):
        return "Not in the plan" if score.is_unplanned else "Awaiting ratings"
    if math.isnan(score.miss + score.model_miss):
        return "Rated"
    if abs(score.miss) == abs(score.model_miss):
        return "A tie"
    return "You were closer" if abs(score.miss) < abs(score.model_miss) else "The model was closer"


def format_scores_summary(scores: Sequence[EstimateScore], channel: Channel) -> str:
    compared = [score for score in scores if not math.isnan(score.miss + score.model_miss)]
    if not compared:
        return "Each estimate is scored beside the model once its ratings are imported."
    closer_count = sum(abs(score.miss) < abs(score.model_miss) for score in compared)
    own_miss = sum(abs(score.miss) for score in compared) / len(compared)
    model_miss = sum(abs(score.model_miss) for score in compared) / len(compared)
    return (
        f"You were closer than the model on {closer_count} of "
        f"{format_count(len(compared), 'rated airing')}. Your mean miss was "
        f"{channel.format_rating(own_miss)}, and the model's {channel.format_rating(model_miss)}."
    )
