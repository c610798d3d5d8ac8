"""One week planned from 300 titles with all of it free to change, on a simulated channel.

The channel airs from 14:00 to 24:00. A title's true rating is its appeal, times the hour's and the
weekday's audience, times its genre's fit to the hour. Its 20 weeks of history place 240 of the
titles at random, with 12% noise. The other 60 are known only by genre, running time and a score
that partly reflects their appeal. The gain is over a random legal week. The best possible gain is
bounded by a linear program of the true ratings that shares no code with the planner.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

import numpy as np
import pandas as pd
from scipy import optimize, sparse

from benchmarks.measurement import Measurement
from daypart.core.forecast.training import train_forecaster
from daypart.core.history.table_schemas import build_schedule_table
from daypart.core.project.import_batch import encode_batch
from daypart.core.project.import_edits import merge_imported_data
from daypart.core.project.project import Project
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.plan import Airing
from daypart.core.schedule.rules import PlanningRules
from daypart.core.services.planning import PlanningRequest, create_proposal
from daypart.core.services.proposal_review import ProposalReview
from daypart.core.services.week_forecast import create_week_forecast

_SEEDS = range(101, 111)
_WEEK = date(2027, 1, 11)
_TITLE_COUNT, _AIRED_COUNT, _HISTORY_WEEKS = 300, 240, 20
_FIRST_MINUTE, _STEP, _STEP_COUNT = 14 * 60, 30, 20
_GENRES = ("Drama", "Comedy", "Crime", "Nature", "Family")


@dataclass(frozen=True)
class _Simulation:
    titles: list[Title]
    steps: np.ndarray
    """By title, its slot length in steps."""
    ratings: np.ndarray
    """True rating by (title, weekday, start step)."""

    def fill_week(self, title_indices: np.ndarray) -> Iterator[tuple[int, int, int]]:
        """Yield (title, weekday, start step), taking the first unused title that fits."""
        unused = title_indices.tolist()
        for weekday in range(7):
            step = 0
            while step < _STEP_COUNT:
                title = next(n for n in unused if step + self.steps[n] <= _STEP_COUNT)
                unused.remove(title)
                yield title, weekday, step
                step += self.steps[title]

    def compute_mean_rating(self, placements: Iterator[tuple[int, int, int]]) -> float:
        total = sum(self.ratings[item] * self.steps[item[0]] for item in placements)
        return total / (7 * _STEP_COUNT)

    def compute_upper_bound(self) -> float:
        """Return a bound on the true mean rating with each title used once."""
        fits = np.arange(_STEP_COUNT) + self.steps[:, None] <= _STEP_COUNT
        titles, weekdays, starts = np.nonzero(fits[:, None, :].repeat(7, axis=1))
        columns = np.repeat(np.arange(len(titles)), self.steps[titles])
        offsets = np.arange(len(columns)) - np.searchsorted(columns, columns)
        time_rows = (weekdays * _STEP_COUNT + starts)[columns] + offsets
        matrix = sparse.vstack(
            [
                sparse.coo_array((np.ones(len(columns)), (time_rows, columns))),
                sparse.coo_array((np.ones(len(titles)), (titles, np.arange(len(titles))))),
            ]
        )
        values = self.ratings[titles, weekdays, starts] * self.steps[titles]
        result = optimize.linprog(-values, matrix, np.ones(matrix.shape[0]), method="highs-ipm")
        return -result.fun / (7 * _STEP_COUNT)


def _create_simulation(random: np.random.Generator) -> _Simulation:
    steps = random.choice([1, 2, 3, 4], _TITLE_COUNT, p=[0.25, 0.35, 0.25, 0.15])
    genres = random.integers(len(_GENRES), size=_TITLE_COUNT)
    log_appeals = random.normal(0, 0.3, _TITLE_COUNT)
    scores = (6.5 + 2.5 * log_appeals + random.normal(0, 0.6, _TITLE_COUNT)).clip(1, 10).round(1)
    minutes = (_STEP * steps * random.uniform(0.82, 0.95, _TITLE_COUNT)).astype(int)
    hours = (_FIRST_MINUTE + _STEP * (np.arange(_STEP_COUNT) + steps[:, None] / 2)) / 60
    audience = 1 + 3 * np.exp(-(((hours - 20.5) / 2) ** 2))
    best_hours = random.uniform(14, 24, len(_GENRES))[genres, None]
    genre_fit = np.exp(0.3 * np.cos((hours - best_hours) / 3))
    ratings = np.exp(log_appeals)[:, None] * audience * genre_fit
    titles = [
        Title(
            "".join(random.choice(list("bcdfgklmnprstaeiou"), 12)).title(),
            int(minutes[n]),
            _GENRES[genres[n]],
            float(scores[n]),
        )
        for n in range(_TITLE_COUNT)
    ]
    weekday_factors = np.array([1, 1, 1, 1, 1.05, 1.2, 1.25])
    return _Simulation(titles, steps, ratings[:, None, :] * weekday_factors[:, None])


def _simulate_history(simulation: _Simulation, random: np.random.Generator) -> pd.DataFrame:
    airings, ratings = [], []
    for week in range(-_HISTORY_WEEKS, 0):
        for title, weekday, step in simulation.fill_week(random.permutation(_AIRED_COUNT)):
            day = datetime.combine(_WEEK + timedelta(7 * week + weekday), time())
            start = day + timedelta(minutes=int(_FIRST_MINUTE + _STEP * step))
            minutes = int(_STEP * simulation.steps[title])
            airings.append(Airing(start, minutes, simulation.titles[title].name))
            ratings.append(simulation.ratings[title, weekday, step] * random.lognormal(0, 0.12))
    catalogue = {title.name: title for title in simulation.titles}
    return build_schedule_table(airings, "Simulated", catalogue).assign(rating=ratings)


def evaluate_seed(seed: int) -> dict[str, float]:
    random = np.random.default_rng(seed)
    simulation = _create_simulation(random)
    history = _simulate_history(simulation, random)
    project = merge_imported_data(
        Project(rules=PlanningRules(rest_days=0)),
        batches=[encode_batch("history", "Simulated ratings", history)],
        titles=simulation.titles,
    )
    forecaster = train_forecaster(project.dataset, project.expert_settings)
    proposal = create_proposal(project, forecaster, PlanningRequest(_WEEK, max_change=100))
    plan = ProposalReview(project, proposal).build_plan(range(len(proposal.changes)))
    week = create_week_forecast(project.replace_plan(plan), forecaster, _WEEK)
    index_by_name = {title.name: index for index, title in enumerate(simulation.titles)}
    airings = [airing for airing in week.airings if airing.title]
    placements = [
        (
            index_by_name[a.title],
            a.start.weekday(),
            (60 * a.start.hour + a.start.minute - _FIRST_MINUTE) // _STEP,
        )
        for a in airings
    ]
    random_weeks = (simulation.fill_week(random.permutation(_TITLE_COUNT)) for _ in range(20))
    return {
        "ours": simulation.compute_mean_rating(iter(placements)),
        "random": np.mean([*map(simulation.compute_mean_rating, random_weeks)]),
        "bound": simulation.compute_upper_bound(),
        "projected": np.nansum(week.minute_ratings) / (7 * _STEP_COUNT * _STEP),
        "padded": sum(
            a.minutes > _STEP * simulation.steps[index_by_name[a.title]] for a in airings
        ),
        "open": 7 * _STEP_COUNT * _STEP - sum(airing.minutes for airing in airings),
    }


def run_benchmark() -> Iterator[Measurement]:
    results = pd.DataFrame(map(evaluate_seed, _SEEDS))
    gains, best_gains = (results[name] - results["random"] for name in ("ours", "bound"))
    shares, errors = gains / best_gains, results["projected"] / results["ours"] - 1
    yield Measurement(
        f"Share of the best possible true gain, over {len(results)} seeds",
        f"{gains.sum() / best_gains.sum():.0%} (by seed, {shares.min():.0%} to {shares.max():.0%})",
        "goal: 85%",
    )
    yield Measurement(
        "Slots longer than their titles need; minutes left open",
        "; ".join(f"{results[name].sum():,}" for name in ("padded", "open")),
    )
    yield Measurement(
        "Projected weekly mean against the true one",
        f"{errors.mean():+.1%} (by seed, {errors.min():+.1%} to {errors.max():+.1%})",
        "goal: within 3%",
    )
