"""The season's 0-1 program: a path of placements through each track, under shared limits.

Every slot inside the horizon is a node, and a column is an arc from its first slot to the slot
after its last. The first columns, one per node, leave that slot as it is.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from daypart.core.array_types import BoolArray, FloatArray, IntArray
from daypart.core.planning.model.licence_availability import UNLIMITED
from daypart.core.planning.model.rating_estimator import RatingEstimator
from daypart.core.planning.problem import Z80
from daypart.core.planning.season.columns import TrackForecast, list_placements, sum_by_slot
from daypart.core.planning.season.valuation import (
    compute_early_rerun_costs,
    compute_lasting_values,
    compute_lead_out_weights,
)
from daypart.core.planning.solver.binary_program import BinaryProgram, MatrixFactor
from daypart.core.schedule.licence_ledger import LicenceLedger
from daypart.core.schedule.rules import is_same_genre
from daypart.core.schedule.weekly_limits import BudgetLimit, QuotaLimit, build_limits

NO_OFFER = -1
_GAP_TOLERANCES = ((2_000, 1e-6), (100_000, 0.005), (np.inf, 0.01))
"""(maximum column count, gap at which the search stops) pairs."""
_RERUN_GAP_TOLERANCE = 0.02
"""Applies if all offers are from the history, whose few long serials can be hard to pack."""
_MAX_REPEAT_ROWS = 2_600
"""Where stock is ample, only the best titles may be placed twice, since each needs a row a week."""
_AMPLE_STOCK_RATIO = 1.2
_LAUNCH_COST = 0.25
"""Charged per series, in average slots, so that a strip is not cut into many short runs."""
_MIN_RELATIVE_GAIN = 0.05
"""A legal title gives way only for this much more, on top of the projections' error margin."""
_REPEAT_GAP_SHARE = 0.75
"""A second placement is valued at this share of the time since the first became possible."""


@dataclass(frozen=True, eq=False)
class SeasonColumns:
    track: IntArray
    first: IntArray
    end: IntArray
    offer: IntArray
    is_repeat: BoolArray
    """Whether it needs an earlier placement of the same title."""
    rating_factor: FloatArray
    """The decay of a repeat. It is 1 for a first placement."""


@dataclass(frozen=True, eq=False)
class SeasonFormulation:
    forecast: TrackForecast
    columns: SeasonColumns
    program: BinaryProgram
    limit_descriptions: dict[int, str]
    """By row, the quota or budget that it stands for."""

    @cached_property
    def node_counts(self) -> IntArray:
        """The number of slots inside the horizon that each column covers."""
        columns, sizes = self.columns, np.diff(self.forecast.node_offsets)
        return np.asarray(np.minimum(columns.end, sizes[columns.track]) - columns.first)


def build_season_formulation(
    forecast: TrackForecast, estimator: RatingEstimator, ledger: LicenceLedger
) -> SeasonFormulation:
    """`ledger` has the airings that stay, and those that the tracks may keep."""
    return _FormulationBuilder(forecast, estimator, ledger).build()


class _FormulationBuilder:
    def __init__(
        self, forecast: TrackForecast, estimator: RatingEstimator, ledger: LicenceLedger
    ) -> None:
        self.forecast, self.estimator, self.ledger = forecast, estimator, ledger
        self.fit, self.season, self.tracks = forecast.fit, forecast.fit.season, forecast.tracks
        self.node_count = int(forecast.node_offsets[-1])
        self.node_tracks = np.repeat(np.arange(len(self.tracks)), np.diff(forecast.node_offsets))
        self.node_slots = np.arange(self.node_count) - forecast.node_offsets[self.node_tracks]
        self.title_codes = pd.factorize(np.array([o.title.name for o in self.fit.offers]))[0]
        self.rest_weeks = max(-(-(self.season.base.rules.rest_days + 6) // 7), 1)
        self.lower: list[float] = []
        self.upper: list[float] = []
        self.limit_descriptions: dict[int, str] = {}

    def build(self) -> SeasonFormulation:
        columns, base_values, priorities = self._generate_columns()
        self.columns = columns
        self.nodes = self.forecast.node_offsets[columns.track] + columns.first
        self.patterns, self.pattern_columns = _factorise_keys(
            self.nodes * (columns.end.max() + 1) + columns.end
        )
        parts = [self._build_flow_rows(), self._build_title_rows(), *self._build_limit_rows()]
        factors = []
        for first_row, matrix, index in parts:
            shape = len(self.lower), matrix.shape[1]
            shifted = matrix.data, matrix.indices + first_row, matrix.indptr
            factors.append(MatrixFactor(sparse.csc_array(shifted, shape), index.astype(np.int32)))
        # The solver's tolerances suit values of about 1, whatever the unit of the ratings.
        scale = np.abs(base_values).mean() or 1.0
        program = BinaryProgram(
            values=(base_values + priorities) / scale,
            base_values=base_values / scale,
            factors=tuple(factors),
            lower=np.array(self.lower),
            upper=np.array(self.upper),
            initial_columns=np.arange(self.node_count),
            elastic_rows=np.flatnonzero(np.array(self.lower[self.node_count :]) > -np.inf)
            + self.node_count,
            start_groups=self.nodes.astype(np.int32),
            is_multi_slot=columns.end - columns.first > 1,
            tolerance=self._get_tolerance(len(base_values)),
        )
        return SeasonFormulation(self.forecast, columns, program, self.limit_descriptions)

    def _get_tolerance(self, column_count: int) -> float:
        is_small = column_count <= _GAP_TOLERANCES[0][0]
        if not is_small and all(offer.title.source == "history" for offer in self.fit.offers):
            return _RERUN_GAP_TOLERANCE
        return next(gap for count, gap in _GAP_TOLERANCES if column_count <= count)

    def _generate_columns(self) -> tuple[SeasonColumns, FloatArray, FloatArray]:
        """Return the columns, their projected values, and their other objective terms."""
        forecast, fit = self.forecast, self.fit
        lead_out_weights = compute_lead_out_weights(forecast, self.estimator)
        parts, minutes = [], []
        for index, track in enumerate(self.tracks):
            rows, placements = forecast.get_rows(index), list_placements(forecast, index)
            offer, first, end = placements.offer, placements.first, placements.end
            is_planned = np.array([a.start < self.season.span[1] for a in track.airings])
            own, lead_out, errors = (
                (sums := sum_by_slot(track, per_airing * weights[rows, None]))[end, offer]
                - sums[first, offer]
                for per_airing, weights in (
                    (forecast.ratings[rows], forecast.weights),
                    (forecast.ratings[rows], lead_out_weights),
                    (forecast.errors[rows], forecast.weights * track.may_keep),
                )
            )
            slot_counts = np.minimum(end, track.planned_count) - first
            airing_counts = sum_by_slot(track, is_planned)
            run_counts = fit.count_charged_airings(track)[offer]
            charged_counts = np.where(
                run_counts > 1, airing_counts[end] - airing_counts[first], slot_counts
            )
            track_indices = np.full(len(offer), index)
            counts = run_counts, slot_counts, charged_counts
            parts.append((track_indices, first, end, offer, *counts, own, lead_out - Z80 * errors))
            cumulative = sum_by_slot(track, np.array([a.minutes for a in track.airings]))
            minutes.append(np.diff(cumulative)[: track.planned_count])
        arrays = [np.concatenate(part) for part in zip(*parts, strict=True)]
        repeated, decay = self._select_repeats(arrays[0], arrays[1], arrays[3], arrays[4])
        arrays = [np.append(array, array[repeated]) for array in arrays]
        tracks, first, end, offer, run_counts, slot_counts, charged_counts, own, extra = arrays
        rating_factor = np.append(np.ones(len(offer) - len(repeated)), decay)
        own, extra = own * rating_factor, extra * rating_factor
        is_repeat = np.arange(len(offer)) >= len(offer) - len(repeated)
        days = forecast.days[forecast.airing_offsets[tracks] + first]
        extra -= compute_early_rerun_costs(fit, offer, days, is_repeat) * own
        extra -= compute_lasting_values(forecast)[offer] * slot_counts * run_counts
        extra -= _LAUNCH_COST * fit.is_series[offer] * own.sum() / max(slot_counts.sum(), 1)
        own -= self.estimator.maximises_profit * fit.costs[offer] * charged_counts
        node_minutes = np.concatenate(minutes)
        nodes = forecast.node_offsets[tracks] + first
        rates = (own + extra) / (slot_counts * node_minutes[nodes])
        # Filling a slot outranks any gain.
        penalties = -2 * (np.abs(rates).max(initial=0) or 1.0) * node_minutes
        kept_values = self._value_kept_airings(lead_out_weights, penalties)
        self.run_counts = np.append(np.zeros(self.node_count), run_counts)
        columns = SeasonColumns(
            np.append(self.node_tracks, tracks),
            np.append(self.node_slots, first),
            np.append(self.node_slots + 1, end),
            np.append(np.full(self.node_count, NO_OFFER), offer),
            np.append(np.zeros(self.node_count, bool), is_repeat),
            np.append(np.ones(self.node_count), rating_factor),
        )
        return columns, np.append(kept_values, own), np.append(penalties, extra)

    def _value_kept_airings(self, lead_out_weights: FloatArray, terms: FloatArray) -> FloatArray:
        """Return the value of leaving each node as it is, and set the titled ones' `terms`."""
        forecast, values = self.forecast, np.zeros(self.node_count)
        indices = [index for index, track in enumerate(self.tracks) if track.may_keep]
        airings = [self.tracks[index].slots[0] for index in indices]
        ratings, errors = self.estimator.predict_independently(airings)
        rows, nodes = forecast.airing_offsets[indices], forecast.node_offsets[indices]
        costs = np.array([self.ledger.compute_cost([airing]) for airing in airings])
        values[nodes] = ratings * forecast.weights[rows] - self.estimator.maximises_profit * costs
        terms[nodes] = (_MIN_RELATIVE_GAIN * ratings + Z80 * errors) * forecast.weights[rows]
        terms[nodes] += ratings * lead_out_weights[rows]
        return values

    def _select_repeats(
        self, track: IntArray, first: IntArray, offer: IntArray, run_counts: IntArray
    ) -> tuple[IntArray, FloatArray]:
        """Return the placements that may also follow an earlier one, and their rating factors."""
        forecast, fit, codes = self.forecast, self.fit, self.title_codes
        days = forecast.days[forecast.airing_offsets[track] + first]
        first_days = np.full(len(codes), 7 * self.season.week_count)
        np.minimum.at(first_days, codes[offer], days)
        title_runs = np.bincount(codes, fit.runs_left)[codes]
        may_repeat = (title_runs > 1) & np.array([o.may_restart for o in fit.offers], bool)
        fit_counts = forecast.fits.sum(axis=0).clip(1)
        mean_ratings = (forecast.ratings * forecast.fits).sum(axis=0) / fit_counts
        if (
            fit.season_lengths[forecast.fits.any(axis=0)].sum()
            > _AMPLE_STOCK_RATIO * self.node_count
        ):
            title_count = _MAX_REPEAT_ROWS // self.season.week_count
            may_repeat[np.argsort(-mean_ratings * may_repeat)[title_count:]] = False
        first_days = first_days[codes[offer]]
        repeated = np.flatnonzero(
            may_repeat[offer]
            & (title_runs[offer] > run_counts)
            & (days // 7 >= first_days // 7 + self.rest_weeks)
        )
        gaps = np.maximum(
            _REPEAT_GAP_SHARE * (days - first_days)[repeated], self.season.base.rules.rest_days
        )
        decay = self.season.repeat_decay
        # A rerun's own rating is already that of a repeat.
        bases = np.array([1.0 if o.is_rerun else np.exp(decay.base) for o in fit.offers])
        return repeated, decay.compute_recovery(gaps) * bases[offer[repeated]]

    def _add_rows(self, lower: FloatArray, upper: FloatArray) -> int:
        """Append rows with these bounds, and return the index of the first."""
        first_row = len(self.lower)
        self.lower += lower.tolist()
        self.upper += upper.tolist()
        return first_row

    def _build_flow_rows(self) -> tuple[int, sparse.csc_array, IntArray]:
        """One unit leaves each track's first node, and each other node passes on what it gets.

        A track with no series needs no path: each of its nodes just takes one column.
        """
        columns, indices = self.columns, self.pattern_columns
        has_path = np.bincount(columns.track, columns.end - columns.first > 1) > 0
        supplies = 1.0 * ((self.node_slots == 0) | ~has_path[self.node_tracks])
        tracks, starts = columns.track[indices], self.nodes[indices]
        ends = self.forecast.node_offsets[tracks] + columns.end[indices]
        inner = np.flatnonzero(has_path[tracks] & (ends < self.forecast.node_offsets[tracks + 1]))
        matrix = sparse.csc_array(
            (
                np.append(np.ones(len(starts)), -np.ones(len(inner))),
                (np.append(starts, ends[inner]), np.append(np.arange(len(starts)), inner)),
            ),
            (self.node_count, len(starts)),
        )
        return self._add_rows(supplies, supplies), matrix, self.patterns

    def _build_title_rows(self) -> tuple[int, sparse.csc_array, IntArray]:
        """Each title has one first placement. A repeatable title has a row for every week instead.

        A placement holds its weeks and its rest period, and a first one also all weeks before, so
        that no repeat precedes it. Such a title also has a row for each licence's runs.
        """
        columns, codes, week_count = self.columns, self.title_codes, self.season.week_count
        is_repeatable = np.zeros(len(codes) + 1, bool)
        is_repeatable[codes[columns.offer[columns.is_repeat]]] = True
        is_repeatable = np.append(is_repeatable[codes], False)
        row_counts = np.zeros(codes.max(initial=0) + 1, np.int64)
        row_counts[codes] = np.where(is_repeatable[:-1], week_count, 1)
        title_rows = np.append((row_counts.cumsum() - row_counts)[codes], 0)
        offsets = self.forecast.airing_offsets[columns.track]
        first_weeks = self.forecast.days[offsets + columns.first] // 7 * columns.is_repeat
        end_weeks = self.forecast.days[offsets + columns.end - 1] // 7 + self.rest_weeks
        end_weeks = np.where(is_repeatable[columns.offer], end_weeks.clip(max=week_count), 1)
        end_weeks[columns.offer == NO_OFFER] = 0
        keys = ((columns.offer + 1) * (week_count + 1) + first_weeks) * (week_count + 1) + end_weeks
        run_counts = self.run_counts.astype(np.int64)
        index, members = _factorise_keys(keys * (run_counts.max() + 1) + run_counts)
        offers, lengths = columns.offer[members], (end_weeks - first_weeks)[members]
        positions = np.repeat(np.arange(len(members)), lengths)
        rows = np.repeat(title_rows[offers] + first_weeks[members] - lengths.cumsum(), lengths)
        rows += np.arange(len(rows)) + lengths[positions]
        has_run_row = is_repeatable & np.append(self.fit.runs_left < UNLIMITED / 2, False)
        counted = np.flatnonzero(has_run_row[offers])
        run_rows = row_counts.sum() + (has_run_row.cumsum() - 1)[offers[counted]]
        upper = np.append(np.ones(row_counts.sum()), self.fit.runs_left[has_run_row[:-1]])
        matrix = sparse.csc_array(
            (
                np.append(np.ones(len(rows)), run_counts[members[counted]]),
                (np.append(rows, run_rows), np.append(positions, counted)),
            ),
            (len(upper), len(members)),
        )
        return self._add_rows(np.full(len(upper), -np.inf), upper), matrix, index

    def _build_limit_rows(self) -> list[tuple[int, sparse.csc_array, IntArray]]:
        """Return the rows of the quotas, the budgets and the change cap, grouped by kind."""
        season, fit, columns = self.season, self.fit, self.columns
        plan = season.plan
        groups: dict[str | None, list[QuotaLimit | BudgetLimit]] = defaultdict(list)
        for limit in build_limits(
            plan, season.first_day, plan.last_day, self.ledger, season.base.rules
        ):
            groups[limit.quota.genre if isinstance(limit, QuotaLimit) else None].append(limit)
        parts = []
        for genre, limits in groups.items():
            if genre is None:
                scale = fit.costs[fit.costs > 0].mean() if fit.costs.any() else 1.0
                amounts = fit.costs
            else:
                scale = 60.0
                amounts = np.array([is_same_genre(o.title.genre, genre) for o in fit.offers], float)
            amounts = np.append(amounts, 0)[columns.offer] / scale
            parts.append(self._build_usage_rows(limits, amounts, scale))
        if any(track.may_keep for track in self.tracks):
            parts.append(self._build_change_cap_rows())
        return parts

    def _build_usage_rows(
        self, limits: list[QuotaLimit | BudgetLimit], amounts: FloatArray, scale: float
    ) -> tuple[int, sparse.csc_array, IntArray]:
        """Return a row per limit. A column uses its `amounts` per airing, or per minute of a quota.

        The usage of a replaceable title is in the bounds, and is credited to what replaces it.
        """
        forecast, season, clock = self.forecast, self.season, self.season.channel.clock
        starts = np.array([airing.start for airing in forecast.airings], "datetime64[m]")
        usage, lower, upper = np.zeros((len(starts), len(limits))), [], []
        kept_usage = np.zeros((len(self.tracks), len(limits)))
        replaced_ids = {track.slots[0].id for track in self.tracks if not track.may_keep}
        for row, limit in enumerate(limits):
            start, end = np.array(limit.span, "datetime64[m]")
            for index in np.flatnonzero((starts >= start) & (starts < end)).tolist():
                airing = forecast.airings[index]
                usage[index, row] = (
                    limit.window.count_overlap(
                        clock.get_broadcast_minute(airing.start), airing.minutes
                    )
                    if isinstance(limit, QuotaLimit)
                    else 1
                )
            for index, track in enumerate(self.tracks):
                if track.may_keep and limit.covers_airing(track.slots[0]):
                    kept_usage[index, row] = limit.compute_usage(track.slots) / scale
            airings = season.plan.get_airings_between(*limit.span)
            current = limit.compute_usage([a for a in airings if a.id not in replaced_ids])
            # A minimum beyond the horizon can still be met later, and an excess must not grow.
            has_minimum = limit.lower > 0 and limit.span[1] <= season.span[1]
            bounds = np.array([limit.lower - current, max(limit.upper - current, 0)])
            if isinstance(limit, QuotaLimit):
                # Usage moves in multiples of this, so rounding the bounds tightens the relaxation.
                minutes = np.append(usage[:, row], kept_usage[:, row] * scale).round().astype(int)
                unit = np.gcd.reduce(minutes) or 1
                bounds /= unit
                bounds = unit * np.array([np.ceil(bounds[0] - 1e-6), np.floor(bounds[1] + 1e-6)])
            lower.append(bounds[0] / scale if has_minimum else -np.inf)
            upper.append(bounds[1] / scale)
            self.limit_descriptions[len(self.lower) + row] = limit.description
        columns = self.columns
        counts_repeats = (self.run_counts > 1) | isinstance(limits[0], QuotaLimit)
        amount_codes, distinct = pd.factorize(amounts + 1j * (columns.offer == NO_OFFER))
        codes, members = _factorise_keys(
            (self.patterns * len(distinct) + amount_codes) * 2 + counts_repeats
        )
        is_first_run = np.array([airing.lag is None for airing in forecast.airings])
        by_pattern = sparse.hstack(
            [self._sum_by_pattern(usage * is_first_run[:, None]), self._sum_by_pattern(usage)],
            "csc",
        )
        selected = self.patterns[members] + len(self.pattern_columns) * counts_repeats[members]
        matrix = by_pattern[:, selected] @ sparse.diags_array(amounts[members])
        matrix -= sparse.csc_array(kept_usage.T)[:, columns.track[members]] @ sparse.diags_array(
            1.0 * (columns.offer[members] != NO_OFFER)
        )
        return self._add_rows(np.array(lower), np.array(upper)), sparse.csc_array(matrix), codes

    def _sum_by_pattern(self, usage: FloatArray) -> sparse.csc_array:
        """Sum the (airing, row) matrix `usage` into a (row, pattern) matrix."""
        columns, indices = self.columns, self.pattern_columns
        sums = [
            sum_by_slot(track, usage[self.forecast.get_rows(index)])
            for index, track in enumerate(self.tracks)
        ]
        offsets = np.cumsum([0, *map(len, sums)])[columns.track[indices]]
        stacked = np.concatenate(sums)
        totals = stacked[offsets + columns.end[indices]] - stacked[offsets + columns.first[indices]]
        return sparse.csc_array(totals.T)

    def _build_change_cap_rows(self) -> tuple[int, sparse.csc_array, IntArray]:
        season, columns = self.season, self.columns
        hours = [track.slots[0].minutes / 60 * track.may_keep for track in self.tracks]
        weeks = self.forecast.days[self.forecast.airing_offsets[:-1]] // 7
        matrix = sparse.csc_array(
            (hours, (weeks.clip(max=season.week_count - 1), np.arange(len(hours)))),
            (season.week_count, len(hours) + 1),
        )
        cap = season.measured_week_minutes * season.base.rules.max_change / 100 / 60
        first_row = self._add_rows(
            np.full(season.week_count, -np.inf), np.full(season.week_count, cap)
        )
        return first_row, matrix, np.where(columns.offer == NO_OFFER, len(hours), columns.track)


def _factorise_keys(keys: IntArray) -> tuple[IntArray, IntArray]:
    """Return a code for each of `keys`, and for each code the index of a key that has it."""
    codes, distinct = pd.factorize(keys)
    members = np.zeros(len(distinct), np.int64)
    members[codes] = np.arange(len(keys))
    return codes, members
