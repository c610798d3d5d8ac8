"""Synthetic ratings with known ground truth: hour level × title effect × log-normal noise."""

import numpy as np
import pandas as pd
from history_builders import import_rows, make_datetime, make_history_row

from daypart.core.forecast.training import train_forecaster
from daypart.core.history.table_schemas import coerce_to_schema

HOUR_LEVELS = {"10:00": 1.0, "14:00": 2.0, "18:00": 4.0, "19:00": 6.0, "20:00": 8.0, "21:00": 5.0}
TITLE_EFFECTS = {
    "Harbour": 1.5,
    "Precinct": 1.3,
    "Kitchen": 1.1,
    "Garden": 1.0,
    "Antiques": 0.8,
    "Chess": 0.6,
}


def generate_history(day_count, seed=0, noise=0.06, first_day=0, **fields):
    """Return history rows that air every title once a day, in an order that changes each week."""
    rng, rows = np.random.default_rng(seed), []
    for day in range(first_day, first_day + day_count):
        titles = np.random.default_rng(abs(day // 7)).permutation(list(TITLE_EFFECTS)).tolist()
        for (hour, level), title in zip(HOUR_LEVELS.items(), titles, strict=True):
            rating = level * TITLE_EFFECTS[title] * rng.lognormal(0, noise)
            rows.append(make_history_row(day, hour, 60, title, rating=rating, **fields))
    return rows


def build_schedule(rows):
    return coerce_to_schema("schedule", pd.DataFrame(rows))


def create_schedule_row(day, clock_time, title, **fields):
    return {
        "channel": "One",
        "start": make_datetime(day, clock_time),
        "minutes": 60,
        "title": title,
        **fields,
    }


class TrainedProject:
    """A project with the history `rows`, and a forecaster trained on it."""

    def __init__(self, rows, titles=(), project=None):
        self.project = import_rows(rows, project, titles=titles)
        self.forecaster = train_forecaster(self.project.dataset, self.project.expert_settings)

    def predict_rows(self, rows):
        project = self.project
        return self.forecaster.predict_schedule(
            build_schedule(rows), project.catalogue, project.expert_settings
        )

    def predict_rating(self, *slot, **fields):
        return self.predict_rows([create_schedule_row(*slot, **fields)])["projected"].item()
