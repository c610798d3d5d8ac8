"""The trained forecaster: predicts a schedule's ratings, with intervals and additive components."""

from collections.abc import Callable, Sequence
from compression import zstd
from dataclasses import dataclass, fields
from datetime import date
from functools import cached_property, partial
from typing import Any, NamedTuple

import msgspec
import numpy as np
import pandas as pd

from daypart.core.array_types import AnyFloatArray, AnyIntArray, AnyTable, BoolArray, Columns
from daypart.core.errors import DaypartError
from daypart.core.forecast.airing_arrays import (
    AiringArrays,
    KeyArray,
    build_airing_arrays,
    hash_name,
)
from daypart.core.forecast.ensemble.residual_model import ResidualEnsemble
from daypart.core.forecast.features.adjacency import MarketAirings
from daypart.core.forecast.features.context import (
    add_competition_features,
    add_neighbour_features,
    build_market_airings,
)
from daypart.core.forecast.features.feature_set import (
    COMPETITION_FEATURES,
    NEIGHBOUR_FEATURES,
    FeatureSet,
    build_features,
)
from daypart.core.forecast.features.fixed_dates import mark_fixed_dates
from daypart.core.forecast.features.repeat_detection import infer_premiere_flags
from daypart.core.forecast.gain_check import GainCheck
from daypart.core.forecast.prediction_intervals import IntervalModel
from daypart.core.forecast.row_reuse import RowResults, compute_changed_rows
from daypart.core.forecast.share_model import ShareModel, compute_shares
from daypart.core.forecast.state_space.effects import DesignMatrix, build_design_matrix
from daypart.core.forecast.state_space.filter_state import FilterState, to_relative_ratings
from daypart.core.fuzzy.expert_settings import ExpertSettings
from daypart.core.fuzzy.inference_query import get_model_day_numbers
from daypart.core.fuzzy.knowledge_base import FuzzyInference, KnowledgeBase
from daypart.core.schedule.catalogue import Catalogue
from daypart.core.schedule.channel import Channel

COMPONENT_LABELS = {
    "estimate": "Base rating",
    "title_part": "Title",
    "slot_part": "Slot",
    "lead_in_part": "Lead-in",
    "season_part": "Season",
    "competition_part": "Competition",
}
"""The forecast columns that sum to `projected`, with their display labels."""

FORMAT_VERSION = 8
"""Increment when the effects, features or stored fields change, so that cached forecasters are
retrained.
"""
RETRAIN_INTERVAL_DAYS = 42
RETRAIN_GROWTH = 0.25
"""New ratings only update a forecaster until its history has grown by this fraction, or by
`RETRAIN_INTERVAL_DAYS`.
"""
_BATCH_SIZE = 8192
_COLUMNS = [
    *("projected", "low", "high", "share"),
    *("estimate", "demand", "supply", "control", "break_factor"),
    *("title_part", "slot_part", "lead_in_part", "season_part", "competition_part"),
    *("airings", "error", "shared_error"),
]


@dataclass(frozen=True, eq=False)
class HistoryContext:
    """Data derived from the history and the catalogue, as of the last rated day."""

    filter_state: FilterState
    share_model: ShareModel | None
    similar_titles: dict[str, list[tuple[str, float]]]
    holidays: list[date]
    fixed_dates: AnyIntArray
    recent_episode_keys: KeyArray
    recent_episode_days: AnyIntArray
    """Keys and broadcast days of the episodes aired within `REPEAT_WINDOW_DAYS`."""
    rated_day_count: int
    """Number of days with ratings for the project's channel."""

    def build_terms(self, rows: AiringArrays) -> DesignMatrix:
        return build_design_matrix(mark_fixed_dates(rows, self.fixed_dates))

    def build_independent_features(
        self, rows: AiringArrays, terms: DesignMatrix, estimate: AnyFloatArray
    ) -> FeatureSet:
        """Build features that treat each row as a separate placement, with no adjacency."""
        filter_state = self.filter_state
        row_limits = np.full(len(rows), filter_state.row_count)
        prediction = filter_state.effects.predict(rows, terms)
        return build_features(
            filter_state, rows, prediction, row_limits, rows.day - filter_state.last_day, estimate
        )


class _ScheduleInputs(NamedTuple):
    rows: AiringArrays
    inference: FuzzyInference
    estimate: AnyFloatArray
    """The fuzzy estimate on the project's channel, and NaN on the others."""


@dataclass(frozen=True, eq=False)
class ScheduleForecast:
    """The columns of `Forecaster.predict_schedule`, and the results that a later one can reuse."""

    forecaster: Forecaster
    columns: Columns
    compute_components: Callable[[], Columns]
    independent_results: RowResults
    """What depends only on each airing itself."""
    ensemble_results: RowResults

    @cached_property
    def components(self) -> Columns:
        """The `COMPONENT_LABELS` columns, which take two more passes of the ensemble."""
        return self.compute_components()


@dataclass(frozen=True, eq=False)
class Forecaster:
    channel: Channel
    knowledge_base: KnowledgeBase
    context: HistoryContext
    competitors: MarketAirings
    """The competitors' future airings: from listings if available, else their regular schedules."""
    ensemble: ResidualEnsemble
    interval_model: IntervalModel
    lead_in_elasticity: float
    """Per cent change in a rating for a 1% change in the rating of its lead-in."""
    trained_day: int
    trained_row_count: int
    """The extent of the history when the hyperparameters and the ensemble were last fitted."""
    gain_check: GainCheck

    @property
    def gain_scale(self) -> float:
        """The factor by which a projected difference between titles becomes a quoted gain."""
        return self.gain_check.scale

    @property
    def has_share(self) -> bool:
        return self.context.share_model is not None

    @property
    def needs_retraining(self) -> bool:
        """Whether updates have moved the history too far from the one that was trained on."""
        filter_state = self.context.filter_state
        return not (
            0 <= filter_state.last_day - self.trained_day < RETRAIN_INTERVAL_DAYS
            and abs(filter_state.row_count / self.trained_row_count - 1) < RETRAIN_GROWTH
        )

    @property
    def history_warning(self) -> str:
        """A warning for the user if the history is short, otherwise an empty string."""
        day_count = self.context.rated_day_count
        if day_count < 56:
            return (
                f"Only {day_count} {'day' if day_count == 1 else 'days'} of ratings: projections "
                "lean on the hour's and the channel's averages, and know nothing of seasons."
            )
        return (
            "Less than a year of ratings: the seasons are not yet known." if day_count < 350 else ""
        )

    def predict_schedule(
        self, table: pd.DataFrame, catalogue: Catalogue, expert_settings: ExpertSettings
    ) -> pd.DataFrame:
        """Return one forecast row per row of `table`, all NaN for an open slot.

        The columns are `projected`, `low`, `high`, `share` (in per cent, or NaN if the
        channel's history has none), the fuzzy quantities, `COMPONENT_LABELS`,
        `airings` (the effective count of the title's recent airings in a similar slot), and `error`
        and `shared_error` for `compute_mean_interval`. The fuzzy quantities and components are NaN
        for other channels.
        """
        forecast = self.forecast_schedule(table, catalogue, expert_settings)
        columns = forecast.columns | forecast.components
        return pd.DataFrame(np.array([columns[n] for n in _COLUMNS]).T, table.index, _COLUMNS)

    def forecast_schedule(
        self,
        table: AnyTable,
        catalogue: Catalogue,
        expert_settings: ExpertSettings,
        previous: Sequence[ScheduleForecast] = (),
    ) -> ScheduleForecast:
        """Return `predict_schedule` as arrays.

        An airing that has the same inputs in one of the `previous` forecasts is taken from there.
        """
        previous = [forecast for forecast in previous if forecast.forecaster is self]
        rows, base_inference, _ = inputs = self._prepare_inputs(table, catalogue)
        independent = self._predict_independent(inputs, [f.independent_results for f in previous])
        features = self._build_context_features(rows, independent.columns)
        context_names = *NEIGHBOUR_FEATURES, *COMPETITION_FEATURES
        ensemble_results = compute_changed_rows(
            (independent.keys, np.array([features.columns[name] for name in context_names]).T),
            lambda indices: {"level": self.ensemble.predict_level(features[indices])},
            [forecast.ensemble_results for forecast in previous],
        )
        level = ensemble_results.columns["level"]
        is_own_channel = rows.channel == hash_name(self.channel.name)
        pinned_inference = (
            self.knowledge_base.infer_schedule(table, expert_settings)
            if expert_settings.pins
            else base_inference
        )
        # Expert overrides are applied after the ensemble, so that it cannot cancel them.
        override = np.where(is_own_channel, pinned_inference.estimate / base_inference.estimate, 1)
        intervals, scale = self.interval_model, self._get_scale(rows, override)
        error = intervals.predict_error_scale(features, level)
        quantiles = np.array([0, intervals.low_quantile, intervals.high_quantile, 1, -1])
        projected, low, high, upper, lower = (
            to_relative_ratings(level + quantiles[:, None] * error) * scale
        )
        deviation = (upper - lower) / 2
        columns = {
            "projected": projected,
            "low": low,
            "high": high,
            "share": compute_shares(projected, independent.columns["other_audience"]),
            "airings": np.expm1(features.columns["log_title_slot_count"]),
            "error": deviation,
            "shared_error": deviation * intervals.predict_shared_fraction(features),
        }
        quantities = {
            "demand": pinned_inference.demand,
            "supply": pinned_inference.supply,
            "control": pinned_inference.control,
            "break_factor": pinned_inference.break_factor,
        }
        is_filled = rows.title != 0
        return ScheduleForecast(
            self,
            _mask_rows(columns, is_filled) | _mask_rows(quantities, is_filled & is_own_channel),
            partial(
                self._compute_components,
                inputs,
                features,
                level,
                pinned_inference.estimate,
                override,
            ),
            independent,
            ensemble_results,
        )

    def predict_placements(
        self, table: pd.DataFrame, catalogue: Catalogue, expert_settings: ExpertSettings
    ) -> pd.DataFrame:
        """Forecast each row of `table` independently, with its neighbours unknown.

        Return the columns `projected` and `spread`. `spread` is the standard error of the expected
        rating, which excludes the noise of a single airing.
        """
        values = np.empty((2, len(table)))
        for offset in range(0, len(table), _BATCH_SIZE):
            batch = table.iloc[offset : offset + _BATCH_SIZE]
            rows, base_inference, estimate = self._prepare_inputs(
                batch, catalogue, independent=True
            )
            terms = self.context.build_terms(rows)
            features = self.context.build_independent_features(rows, terms, estimate)
            pinned_inference = (
                self.knowledge_base.infer_schedule(batch, expert_settings)
                if expert_settings.pins
                else base_inference
            )
            level, feature_columns = self.ensemble.predict_level(features), features.columns
            effective_count = (
                np.expm1(feature_columns["log_title_slot_count"])
                + 0.15 * feature_columns["log_title_count"]
            )
            standard_error = self.interval_model.predict_error_scale(features, level) * np.sqrt(
                0.04 + 0.96 / (1 + effective_count)
            )
            mean, upper, lower = (
                self.context.filter_state.scales.to_ratings(bound, rows.channel)
                * pinned_inference.estimate
                / base_inference.estimate
                for bound in (level, level + standard_error, level - standard_error)
            )
            values[:, offset : offset + _BATCH_SIZE] = np.where(
                rows.title, [mean, (upper - lower) / 2], np.nan
            )
        return pd.DataFrame(values.T, table.index, ["projected", "spread"])

    def build_schedule_features(self, table: pd.DataFrame, catalogue: Catalogue) -> FeatureSet:
        """Return the ensemble's input features for the schedule in `table`."""
        inputs = self._prepare_inputs(table, catalogue)
        return self._build_context_features(inputs.rows, self._predict_independent(inputs).columns)

    def to_bytes(self) -> bytes:
        return bytes([FORMAT_VERSION]) + zstd.compress(
            msgspec.msgpack.encode(self, enc_hook=_encode_array), 1
        )

    @staticmethod
    def from_bytes(data: bytes) -> Forecaster:
        decode_error = DaypartError("The stored model cannot be read, and must be tuned again.")
        if data[:1] != bytes([FORMAT_VERSION]):
            raise decode_error
        try:
            packed = zstd.decompress(data[1:])
            return msgspec.msgpack.decode(packed, type=Forecaster, dec_hook=_decode_array)
        except (zstd.ZstdError, msgspec.DecodeError) as error:
            raise decode_error from error

    def _prepare_inputs(
        self, table: AnyTable, catalogue: Catalogue, *, independent: bool = False
    ) -> _ScheduleInputs:
        context = self.context
        rows = build_airing_arrays(
            table, self.channel, context.holidays, catalogue, context.similar_titles
        )
        rows = infer_premiere_flags(
            rows, context.recent_episode_keys, context.recent_episode_days, independent=independent
        )
        inference = self.knowledge_base.infer_schedule(table)
        is_own_channel = rows.channel == hash_name(self.channel.name)
        estimate = np.where(is_own_channel, inference.estimate, np.nan)
        return _ScheduleInputs(rows, inference, estimate)

    def _predict_independent(
        self, inputs: _ScheduleInputs, previous: Sequence[RowResults] = ()
    ) -> RowResults:
        """Return each airing's independent features, and the other audience for its share."""
        context = self.context

        def compute_rows(indices: AnyIntArray | slice) -> Columns:
            rows = inputs.rows[indices]
            terms = context.build_terms(rows)
            features = context.build_independent_features(rows, terms, inputs.estimate[indices])
            return features.columns | {
                "level": features.level,
                "sequences": features.sequences,
                "other_audience": context.share_model.predict_other_audience(rows, terms)
                if context.share_model
                else np.full(len(rows), np.nan),
            }

        arrays = [getattr(inputs.rows, field.name) for field in fields(AiringArrays)]
        return compute_changed_rows([*arrays, inputs.estimate], compute_rows, previous)

    def _build_context_features(self, rows: AiringArrays, independent: Columns) -> FeatureSet:
        """Return the `independent` features with those of the neighbours and the competition."""
        columns = dict(independent)
        level, sequences, _ = map(columns.pop, ("level", "sequences", "other_audience"))
        features = FeatureSet(level, columns, sequences)
        if not len(rows):
            return features
        competitors = self.competitors
        overlaps = (competitors.end > rows.start.min()) & (competitors.start < rows.end.max())
        competitors = competitors[overlaps & ~np.isin(competitors.channel, np.unique(rows.channel))]
        market = (
            build_market_airings(features, rows, self.context.filter_state.scales) + competitors
        )
        features = add_competition_features(features, rows, market)
        return add_neighbour_features(features, rows)

    def _get_scale(self, rows: AiringArrays, override: AnyFloatArray) -> AnyFloatArray:
        """Return the factor from a relative rating to the channel's unit."""
        return self.context.filter_state.scales.get_means(rows.channel) * override

    def _compute_components(
        self,
        inputs: _ScheduleInputs,
        features: FeatureSet,
        level: AnyFloatArray,
        pinned_estimate: AnyFloatArray,
        override: AnyFloatArray,
    ) -> Columns:
        rows, feature_columns = inputs.rows, features.columns
        scale = self._get_scale(rows, override)

        def to_rating(level: AnyFloatArray) -> AnyFloatArray:
            return to_relative_ratings(level) * scale

        level_without_competition, level_without_adjacency = self.ensemble.predict_ablated_levels(
            features, level, COMPETITION_FEATURES, NEIGHBOUR_FEATURES
        )
        level_without_season = level_without_adjacency - np.nan_to_num(
            feature_columns["season_minus_slot"]
        )
        title_effect = np.where(
            np.isnan(feature_columns["title_effect_minus_slot"]),
            feature_columns["title_effect"],
            feature_columns["title_effect_minus_slot"],
        )
        slot_component = (
            to_rating(level_without_season - title_effect)
            - self._estimate_typical_rating(rows, inputs.inference) * override
        )
        components = {
            "estimate": pinned_estimate,
            "title_part": to_rating(level_without_season) - pinned_estimate - slot_component,
            "slot_part": slot_component,
            "lead_in_part": to_rating(level_without_competition)
            - to_rating(level_without_adjacency),
            "season_part": to_rating(level_without_adjacency) - to_rating(level_without_season),
            "competition_part": to_rating(level) - to_rating(level_without_competition),
        }
        is_own_channel = rows.channel == hash_name(self.channel.name)
        return _mask_rows(components, (rows.title != 0) & is_own_channel)

    def _estimate_typical_rating(
        self, rows: AiringArrays, inference: FuzzyInference
    ) -> AnyFloatArray:
        """Return the fuzzy estimate for the score that each slot last had."""
        days = get_model_day_numbers(self.channel.clock, rows.start.astype("datetime64[m]"))
        inputs = (
            inference.genre,
            (rows.middle_hour * 60).astype(float),
            days,
            inference.last_supply,
        )
        return self.knowledge_base.infer_slots(*inputs, None).estimate


def _mask_rows(columns: Columns, is_kept: BoolArray) -> Columns:
    return dict(zip(columns, np.where(is_kept, list(columns.values()), np.nan), strict=True))


def _encode_array(array: np.ndarray[Any, Any]) -> tuple[str, tuple[int, ...], bytes]:
    return array.dtype.str, array.shape, array.tobytes()


def _decode_array(_: type, packed: tuple[str, list[int], bytes]) -> np.ndarray[Any, Any]:
    dtype, shape, data = packed
    return np.frombuffer(data, dtype).reshape(shape)
