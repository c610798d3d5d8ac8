"""Events, launches and fixed dates in the history, on simulated ratings."""

from datetime import date
from itertools import pairwise, permutations

import numpy as np
import pytest
from history_builders import MONDAY, make_history_row
from synthetic_ratings import TrainedProject

EVENING = {
    "18:00": ("Cooking", 3.0),
    "19:00": ("News", 8.0),
    "20:00": ("Quiz", 4.0),
    "21:00": ("Drama", 5.0),
}
TEAMS = ("Spain", "Italy", "Wales", "Ghana", "Japan", "Chile")


def generate_evenings(days, *, noise=0.06, seed=0):
    rng = np.random.default_rng(seed)
    return [
        make_history_row(day, hour, 60, title, rating=rating * rng.lognormal(0, noise))
        for day in days
        for hour, (title, rating) in EVENING.items()
    ]


def get_day(row):
    return (row["start"].date() - MONDAY).days


def project_titles(trained, days):
    rows = generate_evenings(days)
    projected = trained.predict_rows(rows)["projected"]
    return projected.groupby([row["title"] for row in rows]).mean().to_dict()


def generate_tournament(day_count, match_days, drama_factor, title_format="{} v {}"):
    """Matches replace the quiz on the last `match_days`, and multiply the drama's ratings."""
    rng, rows = np.random.default_rng(1), generate_evenings(range(day_count))
    pairings = list(permutations(TEAMS, 2))
    for row in rows:
        if get_day(row) >= day_count - match_days:
            if row["title"] == "Quiz":
                title = title_format.format(*pairings.pop(rng.integers(len(pairings))))
                row.update(title=title, rating=rng.uniform(30, 40))
            elif row["title"] == "Drama":
                row["rating"] *= drama_factor
    return rows


@pytest.mark.parametrize(
    ("day_count", "match_days", "drama_factor", "title_format"),
    [(84, 14, 1, "{} v {}"), (98, 14, 2, "World Cup: {} - {}"), (182, 28, 2, "Live football")],
)
def test_tournament_does_not_distort_regular_programmes(
    day_count, match_days, drama_factor, title_format
):
    trained = TrainedProject(generate_tournament(day_count, match_days, drama_factor, title_format))
    projected = project_titles(trained, range(day_count, day_count + 7))
    assert projected == pytest.approx(dict(EVENING.values()), rel=0.15)


def project_launch(rating):
    rows = generate_evenings(range(84))
    rows[-2].update(title="Launch", rating=rating)
    trained = TrainedProject(rows)
    return trained.predict_rating(90, "20:00", "Launch"), project_titles(trained, range(84, 90))


def test_higher_launch_rating_never_lowers_its_projection():
    launches, regulars = zip(*map(project_launch, (6, 12, 45, 70, 200)), strict=True)
    assert all(lower <= higher for lower, higher in pairwise(launches))
    assert launches[2] > 20
    assert regulars[-1] == pytest.approx(dict(EVENING.values()), rel=0.1)


def project_christmas(factor):
    christmas = [(date(year, 12, 25) - MONDAY).days for year in (2026, 2027, 2028)]
    rows = generate_evenings(range(christmas[2] - 3))
    for row in rows:
        row["rating"] *= factor if get_day(row) in christmas else 1
    trained = TrainedProject(rows)
    return [sum(project_titles(trained, [christmas[2] + n]).values()) / 20 for n in (0, 2)]


@pytest.mark.parametrize("factor", [1.5, 0.6])
def test_fixed_date_is_learned_without_country(factor):
    assert project_christmas(factor) == pytest.approx([factor, 1], rel=0.1)
