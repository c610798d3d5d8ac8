from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest
from history_builders import import_rows, make_evening_history, make_history_row

from daypart.core.demo.ground_truth import build_ground_truth
from daypart.core.errors import DaypartError
from daypart.core.fuzzy.editing.matrix_cells import find_disagreements, list_matrix_cells
from daypart.core.fuzzy.expert_settings import ALL_GENRES, ExpertSettings, TimeOfDay
from daypart.core.fuzzy.inference_query import get_model_day_numbers
from daypart.core.fuzzy.parameter_layout import MATRICES, ParameterKey
from daypart.core.fuzzy.tuning.fit import (
    TUNING_ROUNDS,
    LossHistory,
    compute_hindcast,
    tune_knowledge_base,
)
from daypart.core.fuzzy.tuning.holdout_validation import run_holdout_validation
from daypart.core.history.channel_dataset import ChannelDataset
from daypart.core.history.channel_inference import infer_channel
from daypart.core.history.duration_imputation import impute_durations
from daypart.core.importing.reader import read_file
from daypart.core.job import JobContext

DEFAULT_SETTINGS = ExpertSettings()
WEEK_TIMESTAMPS = np.datetime64("2027-01-04T06:15") + np.timedelta64(30, "m") * np.arange(336)


def infer_week(knowledge_base, score, expert_settings=None):
    """Return each genre's inference at every half-hour of a week, for a fixed `score`."""
    clock = knowledge_base.clock
    slots = (
        clock.get_broadcast_minutes(WEEK_TIMESTAMPS) * 1.0,
        get_model_day_numbers(clock, WEEK_TIMESTAMPS),
        np.full(336, float(score)),
    )
    genres = range(len(knowledge_base.genres))
    return [
        knowledge_base.infer_slots(np.full(336, genre), *slots, expert_settings) for genre in genres
    ]


def drop_last_week(dataset):
    history = dataset.history
    cutoff = history["start"].max() - pd.Timedelta(weeks=1)
    return replace(dataset, history=history[history["start"] <= cutoff])


@pytest.mark.parametrize("quantity", ["demand", "break_factor"])
def test_tuned_curves_follow_the_simulated_truth(knowledge_base, quantity):
    ground_truth = build_ground_truth(weeks=12, today=date(2027, 1, 4))
    expected = getattr(ground_truth, f"get_{quantity}")(WEEK_TIMESTAMPS)[
        :, [ground_truth.genres.index(g) for g in knowledge_base.genres]
    ]
    tuned = [getattr(inference, quantity) for inference in infer_week(knowledge_base, 5)]
    assert np.corrcoef(np.ravel(tuned), expected.T.ravel())[0, 1] >= 0.8


def test_a_higher_score_never_lowers_the_estimate_whatever_is_pinned(knowledge_base):
    random = np.random.default_rng(1)
    keys = [
        matrix_cell.parameter.key
        for matrix_cell in list_matrix_cells(knowledge_base, DEFAULT_SETTINGS, MATRICES)
    ]
    random_settings = DEFAULT_SETTINGS.add_pins(
        dict(zip(keys, random.random(len(keys)).round(1).tolist(), strict=True))
    )
    for expert_settings in (None, random_settings):
        scores = np.linspace(0, 10, 34)
        estimates = [
            [c.estimate for c in infer_week(knowledge_base, s, expert_settings)] for s in scores
        ]
        assert np.diff(estimates, axis=0).min() > -1e-9
        assert np.min(estimates) > 0


def test_tuning_is_deterministic_per_seed_and_ignores_pins(small_project):
    dataset = small_project.dataset
    pinned = DEFAULT_SETTINGS.add_pins({ParameterKey("R1", "", "I", "I").key: "w"})
    first = tune_knowledge_base(dataset, DEFAULT_SETTINGS, seed=3, rounds=6)
    assert tune_knowledge_base(dataset, pinned, seed=3, rounds=6) == first
    assert tune_knowledge_base(dataset, DEFAULT_SETTINGS, seed=4, rounds=6).values != first.values


def test_loss_never_increases_and_stopping_keeps_the_best_so_far(small_project, knowledge_base):
    reported_losses = []

    def record_progress(progress):
        if isinstance(progress.partial_result, LossHistory):
            reported_losses.append(progress.partial_result.losses)

    stopped = tune_knowledge_base(
        small_project.dataset,
        DEFAULT_SETTINGS,
        job=JobContext(record_progress, lambda: len(reported_losses) == 5),
    )
    assert stopped.losses == reported_losses[-1] == knowledge_base.losses[:6]
    assert stopped.losses[-1] < stopped.losses[0] / 4
    assert np.diff(knowledge_base.losses).max() <= 0


def test_warm_start_reaches_a_similar_loss_in_a_third_of_the_rounds(small_project, knowledge_base):
    earlier = tune_knowledge_base(drop_last_week(small_project.dataset), DEFAULT_SETTINGS)
    warm = tune_knowledge_base(small_project.dataset, DEFAULT_SETTINGS, warm_start=earlier)
    assert len(warm.losses) < TUNING_ROUNDS / 3
    assert warm.losses[-1] < min(1.2 * knowledge_base.losses[-1], warm.losses[0])


def test_tuning_is_regularised_toward_the_prior_range(small_project, knowledge_base):
    cells = find_disagreements(knowledge_base, DEFAULT_SETTINGS)
    assert 0 < len(cells) < len(list_matrix_cells(knowledge_base, DEFAULT_SETTINGS, MATRICES)) / 3
    assert abs(cells[0].range_deviation) == max(
        abs(matrix_cell.range_deviation) for matrix_cell in cells
    )
    keys = [
        matrix_cell.parameter.key
        for matrix_cell in list_matrix_cells(knowledge_base, DEFAULT_SETTINGS, ["Q1"])
    ]
    means = [
        np.mean(
            [
                matrix_cell.tuned
                for matrix_cell in list_matrix_cells(tuned, DEFAULT_SETTINGS, ["Q1"])
            ]
        )
        for label in ("w", "sh")
        for tuned in [
            tune_knowledge_base(
                small_project.dataset,
                DEFAULT_SETTINGS.set_ranges(dict.fromkeys(keys, label)),
                rounds=8,
            )
        ]
    ]
    assert means[0] < 0.4 < 0.6 < means[1]


def test_unmeasured_parts_keep_their_prior_values():
    tuned = tune_knowledge_base(import_rows(make_evening_history(21)).dataset, DEFAULT_SETTINGS)
    assert tuned.genres == (ALL_GENRES,)
    assert (tuned.is_fitted("H1"), tuned.is_fitted("G")) == (True, False)
    indices = tuned.layout.get_indices("G")
    assert (
        tuned.get_parameters()[indices] == tuned.get_prior(DEFAULT_SETTINGS).initial_values[indices]
    ).all()


def test_tuning_supports_the_maximum_genres_and_times_of_day():
    rows = [
        make_history_row(day, f"{8 + n}:00".zfill(5), 60, f"T{n}", rating=1.0 + n, genre=f"G{n:02}")
        for day in range(14)
        for n in range(15)
    ]
    expert_settings = ExpertSettings(times=tuple(TimeOfDay(f"T{n}", 3 * n) for n in range(8)))
    dataset = import_rows(rows).dataset
    tuned = tune_knowledge_base(dataset, expert_settings, rounds=20)
    assert (len(tuned.genres), tuned.genres[-1], len(tuned.layout.times)) == (12, "Other", 8)
    assert (
        np.corrcoef(
            tuned.infer_schedule(dataset.own_history).estimate, dataset.own_history["rating"]
        )[0, 1]
        > 0.9
    )


@pytest.mark.parametrize("ratings", [[2.0], [0.0] * 30, [3e6] * 30])
def test_degenerate_histories_give_finite_estimates(ratings):
    rows = [
        make_history_row(day, "20:00", 60, "Only", rating=rating)
        for day, rating in enumerate(ratings)
    ]
    dataset = import_rows(rows).dataset
    estimate = (
        tune_knowledge_base(dataset, DEFAULT_SETTINGS, rounds=10)
        .infer_schedule(dataset.own_history)
        .estimate
    )
    assert estimate == pytest.approx(ratings[0], rel=0.1, abs=0.05)


def test_score_is_independent_of_slot_and_hindcast_does_not_leak_ratings(
    small_project, knowledge_base
):
    dataset = small_project.dataset
    own_airings = dataset.own_history
    moved = own_airings.assign(start=own_airings["start"] + pd.Timedelta(hours=31))
    assert (
        knowledge_base.infer_schedule(moved).supply
        == knowledge_base.infer_schedule(own_airings).supply
    ).all()
    history = dataset.history.copy()
    history.loc[own_airings.index[-1], "rating"] *= 3
    boosted_dataset = replace(dataset, history=history)
    assert (
        tune_knowledge_base(boosted_dataset, DEFAULT_SETTINGS, rounds=1)
        .infer_schedule(own_airings)
        .supply[-1]
        > knowledge_base.infer_schedule(own_airings).supply[-1]
    )
    assert (
        compute_hindcast(knowledge_base, boosted_dataset).supply[-1]
        <= compute_hindcast(knowledge_base, dataset).supply[-1]
    )


def test_insufficient_history_is_rejected():
    dataset = import_rows(make_evening_history(5)).dataset
    with pytest.raises(DaypartError, match="at least two weeks"):
        run_holdout_validation(dataset, DEFAULT_SETTINGS)
    with pytest.raises(DaypartError, match="no ratings of Two"):
        tune_knowledge_base(
            replace(dataset, channel=replace(dataset.channel, name="Two")), DEFAULT_SETTINGS
        )


@pytest.mark.parametrize(("file", "name"), [("flanders.csv", "VRT 1"), ("taiwan.csv", "ELTA")])
def test_on_held_out_weeks_the_estimate_alone_beats_the_mean(shared_directory, file, name):
    table = read_file(shared_directory / "data" / "ratings" / file).table
    history = impute_durations(table.sort_values("start", kind="stable", ignore_index=True))
    result = run_holdout_validation(
        ChannelDataset(infer_channel(history, name), history), DEFAULT_SETTINGS, 4
    )
    all_days, weekdays, weekends = result.errors
    assert all_days.airing_count == weekdays.airing_count + weekends.airing_count
    assert min(all_days.error_reduction, weekdays.error_reduction, weekends.error_reduction) > 0.35
