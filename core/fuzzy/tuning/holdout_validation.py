"""Rolling-origin validation of the fuzzy estimate alone.

Each held-out week is estimated by a knowledge base tuned on the weeks before it, with the scores
known at that time.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from daypart.core.array_types import FloatArray
from daypart.core.errors import DaypartError
from daypart.core.fuzzy.expert_settings import ExpertSettings
from daypart.core.fuzzy.knowledge_base import KnowledgeBase
from daypart.core.fuzzy.tuning.fit import tune_knowledge_base
from daypart.core.history.channel_dataset import ChannelDataset
from daypart.core.job import SILENT_JOB, JobContext
from daypart.core.schedule.clock import BroadcastClock

HOLDOUT_WEEKS = 13


@dataclass(frozen=True)
class HoldoutErrors:
    """Root mean squared errors, in the channel's unit."""

    day_type: str
    airing_count: int
    tuned_rmse: float
    pinned_rmse: float
    """With the pins applied to the tuned values."""
    channel_mean_rmse: float
    """Baseline: the channel's mean rating over the training weeks."""
    slot_average_rmse: float
    """Baseline: the four-week slot average."""

    @property
    def error_reduction(self) -> float:
        """The relative reduction from `channel_mean_rmse` to `tuned_rmse`."""
        return 1 - self.tuned_rmse / self.channel_mean_rmse if self.channel_mean_rmse else 0.0


@dataclass(frozen=True)
class HoldoutResult:
    week_count: int
    errors: tuple[HoldoutErrors, ...]
    """For all days, weekdays and weekends, in that order."""


def run_holdout_validation(
    dataset: ChannelDataset,
    expert_settings: ExpertSettings,
    max_weeks: int = HOLDOUT_WEEKS,
    *,
    job: JobContext = SILENT_JOB,
) -> HoldoutResult:
    """Hold out the latest weeks: at most `max_weeks`, and at most a third of the history."""
    clock, history = dataset.channel.clock, dataset.history
    own_airings = dataset.own_history.dropna(subset="rating")
    week = clock.get_week_starts(own_airings["start"])
    rated_weeks = np.unique(week)
    if len(rated_weeks) < 2:
        raise DaypartError("Holding a week out takes ratings of at least two weeks.")
    holdout_weeks = rated_weeks[-max(min(max_weeks, len(rated_weeks) // 3), 1) :]
    knowledge_base: KnowledgeBase | None = None
    predictions = []
    for index, week_start in enumerate(holdout_weeks):
        job.report_progress(index / len(holdout_weeks), "Testing on held-out weeks")
        training_dataset = replace(
            dataset, history=history[clock.get_week_starts(history["start"]) < week_start]
        )
        knowledge_base = tune_knowledge_base(
            training_dataset,
            expert_settings,
            warm_start=knowledge_base,
            job=JobContext(is_cancelled=job.is_cancelled),
        )
        job.raise_if_cancelled()
        training_rows, test_rows = own_airings[week < week_start], own_airings[week == week_start]
        estimates = [
            knowledge_base.infer_schedule(test_rows, settings).estimate
            for settings in (None, expert_settings)
        ]
        mean = np.full(len(test_rows), training_rows["rating"].mean())
        predictions.append(
            [*estimates, mean, _compute_slot_average(training_rows, test_rows, clock)]
        )
    holdout_rows = own_airings[week >= holdout_weeks[0]]
    squared_errors = (np.concatenate(predictions, axis=1) - holdout_rows["rating"].to_numpy()) ** 2
    weekend = clock.get_weekend_mask(holdout_rows["start"])
    day_masks = {"All days": weekend | True, "Weekdays": ~weekend, "Weekends": weekend}
    return HoldoutResult(
        len(holdout_weeks),
        tuple(
            HoldoutErrors(
                day_type, int(mask.sum()), *np.sqrt(squared_errors[:, mask].mean(axis=1)).tolist()
            )
            for day_type, mask in day_masks.items()
            if mask.any()
        ),
    )


def _compute_slot_average(
    training_rows: pd.DataFrame, test_rows: pd.DataFrame, clock: BroadcastClock
) -> FloatArray:
    """Return the four-week mean by weekday and half-hour, else by hour, else overall."""
    recent = training_rows[
        training_rows["start"] > training_rows["start"].max() - pd.Timedelta(weeks=4)
    ]

    def get_group_keys(table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        minutes = clock.get_broadcast_minutes(table["start"])
        return minutes // 30 * 7 + clock.get_weekdays(table["start"]), minutes // 60

    slot, hour = (
        np.asarray(recent["rating"].groupby(training_keys).mean().reindex(test_keys), np.float64)
        for training_keys, test_keys in zip(
            get_group_keys(recent), get_group_keys(test_rows), strict=True
        )
    )
    return np.where(np.isnan(slot), np.nan_to_num(hour, nan=recent["rating"].mean()), slot)
