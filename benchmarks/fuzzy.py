"""The fuzzy knowledge base: tuning, its estimate alone, the composite rules and the solver.

Tuning runs on VRT 1's latest 5,780 airings, with its competitors' in the same weeks. Its time
includes reading them, but not loading the compiled kernel. The peer is SciPy's
differential_evolution for 60 s at each of three population sizes, from the same start and on the
same loss in vectorised NumPy. Ten times the rows are ten copies of those weeks, end to end.

Each held-out week is estimated by a model tuned on the weeks before it. The constants of scoring
and pooling were chosen while looking at these channels. The demo channel is simulated; its curves
are compared at every half-hour of a week, in all genres, whether or not they were ever on air then.
"""

import json
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import partial
from time import perf_counter

import numpy as np
import pandas as pd

from benchmarks.fuzzy_baseline import compute_numpy_loss, run_differential_evolution
from benchmarks.measurement import SHARED_DIRECTORY, Measurement, time_call
from daypart.core.demo.ground_truth import build_ground_truth
from daypart.core.demo.project_builder import build_demo_project
from daypart.core.fuzzy.expert_settings import ExpertSettings
from daypart.core.fuzzy.inference_query import get_model_day_numbers
from daypart.core.fuzzy.knowledge_base import (
    KnowledgeBase,
    create_untuned_knowledge_base,
    load_kernel,
)
from daypart.core.fuzzy.rules.extraction import extract_rule_base
from daypart.core.fuzzy.rules.relational_equations import RelationalSystem, solve_system
from daypart.core.fuzzy.tuning.fit import LossHistory, create_tuning_loss, tune_knowledge_base
from daypart.core.fuzzy.tuning.holdout_validation import run_holdout_validation
from daypart.core.fuzzy.tuning.observations import collect_observations
from daypart.core.history.channel_dataset import ChannelDataset
from daypart.core.history.channel_inference import infer_channel
from daypart.core.history.duration_imputation import impute_durations
from daypart.core.importing.reader import read_file
from daypart.core.job import JobContext, Progress

TUNING_ROW_COUNT, PEER_SECONDS = 5780, 60
DEFAULT_SETTINGS = ExpertSettings()
TODAY = date(2027, 1, 4)


def _load_dataset(file: str, channel: str) -> ChannelDataset:
    history = read_file(SHARED_DIRECTORY / "data" / "ratings" / file).table
    history = impute_durations(history.sort_values("start", kind="stable", ignore_index=True))
    return ChannelDataset(infer_channel(history, channel), history)


def _take_latest_rows(dataset: ChannelDataset, row_count: int) -> ChannelDataset:
    history, own_airings = dataset.history, dataset.own_history
    return replace(dataset, history=history[history.index >= own_airings.index[-row_count]])


def _measure_tuning(full_dataset: ChannelDataset) -> Iterator[Measurement]:
    dataset, loss_timeline = _take_latest_rows(full_dataset, TUNING_ROW_COUNT), []

    def record_progress(progress: Progress) -> None:
        if isinstance(progress.partial_result, LossHistory):
            loss_timeline.append((perf_counter() - start_time, progress.partial_result.losses[-1]))

    start_time = perf_counter()
    knowledge_base, seconds = time_call(
        lambda: tune_knowledge_base(dataset, DEFAULT_SETTINGS, job=JobContext(record_progress))
    )
    loss = create_tuning_loss(
        collect_observations(dataset, DEFAULT_SETTINGS), dataset.channel.clock, DEFAULT_SETTINGS
    )
    if not np.allclose(
        compute_numpy_loss(loss, knowledge_base.get_parameters()[None]), knowledge_base.losses[-1]
    ):
        raise AssertionError("The peer's loss is not the one that tuning minimises.")
    peers = {
        popsize: run_differential_evolution(loss, popsize, PEER_SECONDS) for popsize in (1, 5, 15)
    }
    yield Measurement(
        f"Tuning on {len(dataset.own_history):,} airings of {len(knowledge_base.genres)} genres",
        f"{seconds:.2f} s, to a loss of {knowledge_base.losses[-1]:.3f}",
        f"differential evolution after {PEER_SECONDS} s: "
        + ", ".join(
            f"{best_loss:.3f} at popsize {popsize}" for popsize, best_loss in peers.items()
        ),
    )
    seconds_to_peer_loss = next(
        (elapsed for elapsed, best_loss in loss_timeline if best_loss <= min(peers.values())), None
    )
    yield Measurement(
        "Time to the peer's best loss",
        f"{seconds_to_peer_loss:.3f} s, {PEER_SECONDS / seconds_to_peer_loss:,.0f} times sooner"
        if seconds_to_peer_loss
        else "not reached",
        f"differential evolution: {PEER_SECONDS} s",
    )

    history = dataset.history
    span = pd.Timedelta(weeks=(history["start"].max() - history["start"].min()).days // 7 + 1)
    copies = [history.assign(start=history["start"] - n * span) for n in range(9, -1, -1)]
    tenfold = replace(dataset, history=pd.concat(copies, ignore_index=True))
    for row_count, other in (
        (TUNING_ROW_COUNT // 10, _take_latest_rows(full_dataset, TUNING_ROW_COUNT // 10)),
        (TUNING_ROW_COUNT * 10, tenfold),
    ):
        elapsed_seconds = time_call(partial(tune_knowledge_base, other, DEFAULT_SETTINGS))[1]
        result_text = f"{elapsed_seconds:.2f} s, {elapsed_seconds / seconds:.1f} times as long"
        yield Measurement(
            f"Tuning on {row_count:,} airings",
            result_text,
            f"on {TUNING_ROW_COUNT:,}: {seconds:.2f} s",
        )
    cutoff = history["start"].max() - pd.Timedelta(weeks=1)
    earlier = tune_knowledge_base(
        replace(dataset, history=history[history["start"] <= cutoff]), DEFAULT_SETTINGS
    )
    warm, elapsed_seconds = time_call(
        lambda: tune_knowledge_base(dataset, DEFAULT_SETTINGS, warm_start=earlier)
    )
    yield Measurement(
        "Tuning after one more week",
        f"{elapsed_seconds:.2f} s, to a loss of {warm.losses[-1]:.3f}",
        f"from the start: {seconds:.2f} s, to {knowledge_base.losses[-1]:.3f}",
    )


def _measure_holdout_error(dataset: ChannelDataset) -> Measurement:
    result = run_holdout_validation(dataset, DEFAULT_SETTINGS)
    all_days, *day_types = result.errors
    return Measurement(
        f"{dataset.channel.name}: RMSE of the estimate alone, {result.week_count} held-out weeks",
        f"{all_days.tuned_rmse:.3g}, {all_days.error_reduction:.0%} less than the mean's ("
        + ", ".join(f"{errors.day_type.lower()} {errors.tuned_rmse:.3g}" for errors in day_types)
        + ")",
        f"channel's mean {all_days.channel_mean_rmse:.3g}; "
        f"4-week slot average {all_days.slot_average_rmse:.3g}",
    )


def _measure_rule_extraction(dataset: ChannelDataset) -> Iterator[Measurement]:
    history = dataset.history
    titles = pd.factorize(history["title"])[0]
    for count in (3, 12):
        relabelled = replace(
            dataset, history=history.assign(genre=[f"g{n}" for n in titles % count])
        )
        knowledge_base = tune_knowledge_base(relabelled, DEFAULT_SETTINGS)
        own_airings = relabelled.own_history
        runs = [
            time_call(partial(extract_rule_base, knowledge_base, DEFAULT_SETTINGS, own_airings))
            for _ in range(3)
        ]
        rule_base, seconds = sorted(runs, key=lambda run: run[1])[1]
        description = f"Rule base, titles dealt into {len(rule_base.genres)} genres (median of 3)"
        yield Measurement(
            description, f"{seconds:.2f} s for {len(rule_base.rules)} rules with their support"
        )
    for variable, agreement in extract_rule_base(
        tune_knowledge_base(dataset, DEFAULT_SETTINGS), DEFAULT_SETTINGS
    ).agreement.items():
        yield Measurement(
            f"{variable}: rules in the forward model's class, {dataset.channel.name}",
            f"{agreement.exact:.0%}, and {agreement.within_one_class:.0%} within one class",
            f"before the rules are tuned: {agreement.untuned:.0%}",
        )


def _measure_solver() -> Measurement:
    cases = json.loads((SHARED_DIRECTORY / "method" / "published-systems.json").read_bytes())
    systems = [RelationalSystem(case["blocks"], case["join"], case["target"]) for case in cases]
    solutions, seconds = time_call(lambda: [solve_system(system) for system in systems])
    pairs = zip(solutions, cases, strict=True)
    optimal_count = sum(
        abs(solution.residual - case["least_residual"]) < 1e-6 for solution, case in pairs
    )
    return Measurement(
        "The paper's systems solved to the least residual",
        f"{optimal_count} of {len(cases)}, in {seconds * 1000:.0f} ms",
        "residuals from exhaustive search",
    )


def _measure_demo_recovery() -> Iterator[Measurement]:
    dataset, ground_truth = build_demo_project(today=TODAY).dataset, build_ground_truth(today=TODAY)
    knowledge_base, clock = tune_knowledge_base(dataset, DEFAULT_SETTINGS), dataset.channel.clock
    slot_midpoints = (15 + 30 * np.arange(336)).astype("timedelta64[m]")
    timestamps = np.datetime64(clock.get_day_span(TODAY)[0], "m") + slot_midpoints
    order = [ground_truth.genres.index(genre) for genre in knowledge_base.genres]
    untuned_model = create_untuned_knowledge_base(
        clock, ExpertSettings(added_genres=knowledge_base.genres)
    )

    def compute_curves(model: KnowledgeBase, quantity: str) -> np.ndarray:
        slots = (
            clock.get_broadcast_minutes(timestamps) * 1.0,
            get_model_day_numbers(clock, timestamps),
            np.full(336, 5.0),
        )
        inferences = (
            model.infer_slots(np.full(336, genre), *slots, None) for genre in range(len(order))
        )
        return np.array([getattr(inference, quantity) for inference in inferences])

    for name, quantity, get_true_values in (
        ("demand", "demand", ground_truth.get_demand),
        ("break-factor", "break_factor", ground_truth.get_break_factor),
    ):
        true_curves = get_true_values(timestamps)[:, order].T
        tuned_curves = compute_curves(knowledge_base, quantity)
        prior_curves = compute_curves(untuned_model, quantity)
        correlations = [
            np.corrcoef(a, b)[0, 1] for a, b in zip(tuned_curves, true_curves, strict=True)
        ]
        yield Measurement(
            f"Simulated channel: correlation of tuned and true {name}",
            f"{np.corrcoef(tuned_curves.ravel(), true_curves.ravel())[0, 1]:.2f} "
            f"(single genres {min(correlations):.2f} to {max(correlations):.2f})",
            "the expert's matrices: "
            f"{np.corrcoef(prior_curves.ravel(), true_curves.ravel())[0, 1]:.2f}",
        )


def run_benchmark() -> Iterator[Measurement]:
    load_kernel()
    yield from _measure_demo_recovery()
    if (SHARED_DIRECTORY / "data").is_dir():
        flanders = _load_dataset("flanders.csv", "VRT 1")
        yield from _measure_tuning(flanders)
        yield from map(_measure_holdout_error, (flanders, _load_dataset("taiwan.csv", "ELTA")))
        yield from _measure_rule_extraction(flanders)
        yield _measure_solver()
