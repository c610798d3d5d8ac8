from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from history_builders import import_rows, make_datetime, make_evening_history, make_history_row
from synthetic_ratings import (
    HOUR_LEVELS,
    TITLE_EFFECTS,
    TrainedProject,
    build_schedule,
    create_schedule_row,
    generate_history,
)

from daypart.core.errors import DaypartError, JobCancelledError
from daypart.core.forecast.forecaster import COMPONENT_LABELS, Forecaster
from daypart.core.forecast.prediction_intervals import compute_mean_interval
from daypart.core.forecast.training import train_forecaster
from daypart.core.job import JobContext
from daypart.core.project.project import Project
from daypart.core.project.weeks import get_first_full_week
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.channel import Channel
from daypart.core.services.week_forecast import create_week_forecast

HISTORY_DAYS = 84


@pytest.fixture(scope="module")
def trained():
    return TrainedProject(generate_history(HISTORY_DAYS))


def compute_rmse(errors):
    return float(np.sqrt(np.mean(np.square(errors))))


def has_valid_intervals(projection):
    low, projected, high = (projection[name] for name in ("low", "projected", "high"))
    return bool(((low >= 0) & (low <= projected) & (projected <= high) & (high < np.inf)).all())


def test_moved_title_combines_title_effect_with_new_slot_level(trained):
    for hour in ("18:00", "20:00"):
        for title, appeal in TITLE_EFFECTS.items():
            assert trained.predict_rating(HISTORY_DAYS, hour, title) == pytest.approx(
                HOUR_LEVELS[hour] * appeal, rel=0.15
            )


def test_components_sum_to_forecast(small_project, small_forecaster):
    week = create_week_forecast(small_project, small_forecaster, get_first_full_week(small_project))
    components = week.model_forecast.components
    projection = week.projection.assign(**components).dropna(subset="projected")
    np.testing.assert_allclose(
        projection[list(COMPONENT_LABELS)].sum(axis=1), projection["projected"]
    )
    assert (projection[list(COMPONENT_LABELS)].abs().max() > 0).all()
    assert has_valid_intervals(projection)


def test_title_change_is_attributed_to_title_component(trained):
    strong, weak = (
        trained.predict_rows([create_schedule_row(HISTORY_DAYS, "20:00", title)]).iloc[0]
        for title in ("Harbour", "Chess")
    )
    change = strong - weak
    assert change["estimate"] + change["title_part"] > 0.8 * change["projected"] > 0


def test_interval_coverage_is_near_80_percent(trained):
    weeks = [generate_history(7, seed, first_day=HISTORY_DAYS) for seed in range(1, 11)]
    projection = trained.predict_rows(weeks[0])
    actual = np.array([[record["rating"] for record in week] for week in weeks])
    low, high = projection[["low", "high"]].to_numpy().T
    assert 0.7 < np.mean((low <= actual) & (actual <= high)) < 0.93


def test_intervals_widen_with_horizon_and_narrow_for_weekly_mean(trained):
    slots, weeks = [], []
    for week in (0, 3, 12):
        rows = [
            record | {"start": record["start"] + pd.Timedelta(weeks=week)}
            for record in generate_history(7, first_day=HISTORY_DAYS)
        ]
        projection = trained.predict_rows(rows)
        mean, low, high = compute_mean_interval(projection, [60] * len(rows))
        assert mean == pytest.approx(projection["projected"].mean())
        slots.append((projection["high"] - projection["low"]).mean())
        weeks.append(high - low)
    assert slots[0] < slots[1] < slots[2]
    assert weeks[0] < weeks[1] < weeks[2] < slots[2]


def test_open_slot_and_empty_schedule_have_no_forecast(trained):
    rows = [
        create_schedule_row(HISTORY_DAYS, "19:00", ""),
        create_schedule_row(HISTORY_DAYS, "20:00", "Chess"),
    ]
    projection = trained.predict_rows(rows)
    assert projection.iloc[0].isna().all()
    assert compute_mean_interval(projection, [60, 60])[0] == projection["projected"].iloc[1]
    assert trained.predict_rows([]).empty


def test_forecast_is_independent_of_row_order(trained):
    rows = generate_history(7, first_day=HISTORY_DAYS)
    forward, backward = trained.predict_rows(rows), trained.predict_rows(rows[::-1])
    np.testing.assert_allclose(forward, backward[::-1], atol=1e-4)


def test_unseen_title_gets_slot_mean_and_larger_standard_error(trained):
    table = build_schedule(
        [create_schedule_row(HISTORY_DAYS, "20:00", title) for title in ("Garden", "Brand New")]
    )
    project = trained.project
    seen_title, unseen_title = trained.forecaster.predict_placements(
        table, project.catalogue, project.expert_settings
    ).to_numpy()
    assert unseen_title[0] == pytest.approx(HOUR_LEVELS["20:00"], rel=0.2)
    assert unseen_title[1] > 1.5 * seen_title[1]


def generate_film_history(sample_film):
    """A different film every night. `describe` gives its facts and its rating."""
    rng, rows, titles = np.random.default_rng(0), generate_history(70), []
    for day in range(70):
        name = "".join(rng.choice(list("bcdfghklmnprst"), 8))
        attributes, rating = sample_film(rng)
        titles.append(Title(name, 60, **attributes))
        rows.append(
            make_history_row(day, "22:00", 60, name, rating=rating * rng.lognormal(0, 0.05))
        )
    return rows, titles


@pytest.mark.parametrize(
    ("liked", "disliked"),
    [
        ({"genre": "Comedy"}, {"genre": "Opera"}),
        ({"score": 8.5}, {"score": 4.5}),
        ({"description": "A detective hunts a killer"}, {"description": "Whales cross an ocean"}),
    ],
    ids=["genre", "score", "similar titles"],
)
def test_new_title_is_forecast_from_similar_titles(liked, disliked):
    rows, titles = generate_film_history(
        lambda rng: (liked, 6.0) if rng.random() < 0.5 else (disliked, 3.0)
    )
    tuned = TrainedProject(
        rows, [*titles, Title("Hit", 60, **liked), Title("Flop", 60, **disliked)]
    )
    assert tuned.predict_rating(70, "22:00", "Hit") > 1.2 * tuned.predict_rating(
        70, "22:00", "Flop"
    )


def test_unflagged_repeat_is_forecast_as_repeat():
    tuned = TrainedProject(make_evening_history(42))
    week = [
        create_schedule_row(42, "20:00", "Harbour", episode=31),
        create_schedule_row(43, "10:00", "Harbour", episode=31),
    ]
    assert tuned.predict_rows(week)["projected"].tolist() == pytest.approx([4, 0.5], rel=0.15)
    table = build_schedule(week)
    features = tuned.forecaster.build_schedule_features(table, tuned.project.catalogue)
    assert features.columns["premiere"].tolist() == [1, 0]


def test_strong_lead_in_increases_forecast():
    rng, rows = np.random.default_rng(0), []
    for day in range(120):
        for hour in (10, 14, 19):
            first = rng.choice(["Harbour", "Chess"]).item()
            for hour_offset, title, rating in (
                (0, first, TITLE_EFFECTS[first]),
                (1, "News", TITLE_EFFECTS[first] ** 0.5),
            ):
                rating *= 5 * rng.lognormal(0, 0.03)
                rows.append(
                    make_history_row(day, f"{hour + hour_offset}:00", 60, title, rating=rating)
                )
    tuned = TrainedProject(rows)
    strong, weak = (
        tuned.predict_rows(
            [create_schedule_row(120, "19:00", first), create_schedule_row(120, "20:00", "News")]
        ).iloc[1]
        for first in ("Harbour", "Chess")
    )
    assert strong["lead_in_part"] > 0.3 > -0.3 > weak["lead_in_part"]
    assert 0.1 < tuned.forecaster.lead_in_elasticity < 0.7


def test_strong_competitor_listing_reduces_forecast():
    rng, rows = np.random.default_rng(0), []
    for day in range(140):
        for hour in ("14:00", "20:00"):
            match = rng.random() < 0.3
            competitor = ("Match", None, 9.0) if match else ("Talk", None, 2.0)
            rating = (5 if match else 8) * rng.lognormal(0, 0.03)
            rows += [
                make_history_row(day, hour, 60, *competitor, "Two"),
                make_history_row(day, hour, 60, "Quiz", None, rating),
            ]
    listings = [create_schedule_row(141, "20:00", "Match") | {"channel": "Two"}]
    listings += [create_schedule_row(142, "20:00", "Talk") | {"channel": "Two"}]
    project = import_rows(listings, import_rows(rows), "schedule")
    table = build_schedule([create_schedule_row(day, "20:00", "Quiz") for day in (141, 142)])
    forecaster = train_forecaster(project.dataset, project.expert_settings)
    competition = forecaster.predict_schedule(table, project.catalogue, project.expert_settings)[
        "competition_part"
    ]
    assert competition[0] < competition[1] - 1


def test_buzz_affects_forecast_when_correlated_with_ratings():
    rng, rows = np.random.default_rng(0), generate_history(HISTORY_DAYS, noise=0.02)
    for record in rows:
        buzz_factor = rng.lognormal(0, 0.6)
        record.update(buzz=1000 * buzz_factor, rating=record["rating"] * buzz_factor**0.3)
    tuned = TrainedProject(rows)
    high_buzz, low_buzz = (
        tuned.predict_rating(HISTORY_DAYS, "20:00", "Garden", buzz=buzz) for buzz in (2500, 400)
    )
    assert high_buzz > 1.2 * low_buzz


def test_holiday_effect_is_learned_from_earlier_holidays():
    # Armistice Day, Christmas Day, New Year's Day and then Easter Monday, in Belgium.
    holidays, easter_monday = (9, 53, 60), 147
    rows = generate_history(easter_monday - 1)
    for record in rows:
        if (record["start"] - make_datetime(0, "00:00")).days in holidays and record[
            "start"
        ].hour < 15:
            record["rating"] *= 2
    tuned = TrainedProject(rows, project=Project(Channel(country="BE")))
    days = [create_schedule_row(easter_monday + n, "14:00", "Garden") for n in (0, 1)]
    holiday, after = tuned.predict_rows(days)["season_part"]
    assert holiday > after + 0.5


def test_two_week_history_beats_naive_baseline_and_warns(trained):
    short, week = TrainedProject(generate_history(14)), generate_history(7, first_day=14)
    actual = np.array([record["rating"] for record in week])
    last_week = np.array([record["rating"] for record in generate_history(7, first_day=7)])
    projection = short.predict_rows(week)
    assert compute_rmse(projection["projected"] - actual) < 0.7 * compute_rmse(last_week - actual)
    assert has_valid_intervals(projection)
    assert short.forecaster.history_warning.startswith("Only 14 days of ratings")
    assert "seasons" in trained.forecaster.history_warning
    longer = trained.predict_rows(generate_history(7, first_day=HISTORY_DAYS))
    assert projection["error"].mean() > longer["error"].mean()


@pytest.mark.parametrize(
    "rows",
    [
        [make_history_row(0, "20:00", 60, "Garden", rating=4.0)],
        generate_history(2),
        [record | {"rating": 0.0} for record in generate_history(14)],
        [record | {"rating": 4.0} for record in generate_history(14)],
        [record | {"rating": record["rating"] * 1e6} for record in generate_history(14)],
        generate_history(7, first_day=-700) + generate_history(7),
        generate_history(14, first_day=-2000),
        generate_history(60)[::11],
    ],
    ids=["one row", "two days", "zeros", "flat", "viewers", "gap", "stale", "sparse"],
)
def test_degenerate_history_gives_forecast_near_its_median(rows):
    projection = TrainedProject(rows).predict_rows(generate_history(7, first_day=63))
    ratings = [record["rating"] for record in rows]
    assert has_valid_intervals(projection)
    median_rating = np.median(ratings)
    assert projection["projected"].median() == pytest.approx(median_rating, rel=0.6, abs=0.01)


def test_forecast_is_robust_to_single_outlier():
    rows, week = generate_history(21), generate_history(7, first_day=21)
    rows_with_outlier = [
        record | {"rating": 1000 * record["rating"]} if n == 70 else record
        for n, record in enumerate(rows)
    ]
    clean, with_outlier = (
        TrainedProject(history).predict_rows(week) for history in (rows, rows_with_outlier)
    )
    assert with_outlier["projected"].mean() == pytest.approx(clean["projected"].mean(), rel=0.05)


def test_forecast_is_invariant_to_rating_unit():
    week = generate_history(7, first_day=21)
    reference, scaled = (
        TrainedProject(
            [record | {"rating": record["rating"] * unit} for record in generate_history(21)]
        ).predict_rows(week)
        / unit
        for unit in (1, 1024)
    )
    np.testing.assert_allclose(reference["projected"], scaled["projected"], rtol=0.03)


def test_serialisation_round_trips_and_rejects_corrupt_data(trained):
    data, table = trained.forecaster.to_bytes(), generate_history(7, first_day=HISTORY_DAYS)
    project = trained.project
    decoded_forecast = Forecaster.from_bytes(data).predict_schedule(
        build_schedule(table), project.catalogue, project.expert_settings
    )
    pd.testing.assert_frame_equal(decoded_forecast, trained.predict_rows(table))
    for corrupt in (b"", data[:200], b"\0" + data[1:]):
        with pytest.raises(DaypartError, match="tuned again"):
            Forecaster.from_bytes(corrupt)


def create_job_cancelled_at(text):
    messages = []
    return JobContext(lambda progress: messages.append(progress.text), lambda: text in messages)


@pytest.mark.parametrize("first_time", [True, False])
def test_cancelled_training_returns_partially_tuned_knowledge_base(trained, first_time):
    project, job = trained.project, create_job_cancelled_at("Tuning the knowledge base")
    warm_start = None if first_time else trained.forecaster
    forecaster = train_forecaster(
        project.dataset, project.expert_settings, warm_start=warm_start, job=job
    )
    assert len(forecaster.knowledge_base.losses) == 2
    table = build_schedule([create_schedule_row(HISTORY_DAYS, "20:00", "Garden")])
    rating = forecaster.predict_schedule(table, project.catalogue, project.expert_settings)[
        "projected"
    ].item()
    assert rating == pytest.approx(HOUR_LEVELS["20:00"], rel=0.2)


def test_training_cancelled_before_knowledge_base_tuning_raises_error(trained):
    with pytest.raises(JobCancelledError):
        train_forecaster(
            trained.project.dataset,
            trained.project.expert_settings,
            job=create_job_cancelled_at("Reading the history"),
        )


def test_expert_pins_scale_forecast_and_estimate_equally(trained):
    knowledge_base, project = trained.forecaster.knowledge_base, trained.project
    cells = [cell.key for cell in knowledge_base.layout.cells if cell.key.startswith("W")]
    expert_settings = replace(project.expert_settings, pins=dict.fromkeys(cells[::2], "sh"))
    table = build_schedule(generate_history(7, first_day=HISTORY_DAYS))
    reference = trained.forecaster.predict_schedule(
        table, project.catalogue, project.expert_settings
    )
    edited = trained.forecaster.predict_schedule(table, project.catalogue, expert_settings)
    ratio = edited / reference
    assert (ratio["estimate"] - 1).abs().max() > 0.05
    np.testing.assert_allclose(ratio["projected"], ratio["estimate"])
    np.testing.assert_allclose(edited[list(COMPONENT_LABELS)].sum(axis=1), edited["projected"])
