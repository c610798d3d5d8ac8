"""Genetic search with local refinement, which fits the parameters to the observations.

Max-min composition gives a loss with flat regions, where a small change to a cell has no effect.
Mutation escapes those; Levenberg–Marquardt steps follow the gradient elsewhere.

A genre's cells affect only that genre's observations. One kernel run therefore tests a change in
every genre at once, and the number of runs is independent of the genre count.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from daypart.core.array_types import FloatArray
from daypart.core.fuzzy.prior import ParameterPrior
from daypart.core.fuzzy.tuning.observations import TuningObservations

_POPULATION_SIZE = 32
_DAMPING_FACTORS = np.array([0.03, 0.2, 1, 5, 30])


class TuningLoss:
    """Weighted squared error, plus a quadratic penalty on parameters outside their prior range."""

    def __init__(
        self, observations: TuningObservations, prior: ParameterPrior, free_mask: NDArray[np.bool_]
    ) -> None:
        self.observations, self.prior, self.free_mask = observations, prior, free_mask
        self.layout = prior.layout
        self.low, self.high = prior.ranges
        # The penalty weight falls as the number of airings rises.
        self.penalty_weight = 0.001 + 2 / (len(observations.airing_cells) + 20)
        query = observations.query
        genres = np.arange(len(self.layout.genres) + 1)
        edges = query.offsets[np.searchsorted(query.genre, genres)]
        self.genre_slices = [slice(*edge) for edge in pairwise(edges)]
        self._sqrt_weights = np.sqrt(observations.weight)

    def compute_residuals(self, models: FloatArray) -> FloatArray:
        residuals = self.observations.query.evaluate_models(self.layout, models)
        residuals -= self.observations.target
        residuals *= self._sqrt_weights
        return residuals

    def compute_range_violations(self, models: FloatArray) -> FloatArray:
        return np.asarray(models - models.clip(self.low, self.high))

    def compute_components(self, models: FloatArray) -> FloatArray:
        """Return each model's loss for each genre, then the penalty on its shared parameters."""
        residuals = self.compute_residuals(models)
        penalties = self.penalty_weight * self.compute_range_violations(models) ** 2
        shared_size = self.layout.shared_size
        components = np.empty((len(models), len(self.genre_slices) + 1))
        components[:, :-1] = (
            penalties[:, shared_size:].reshape(len(models), len(self.genre_slices), -1).sum(axis=2)
        )
        components[:, -1] = penalties[:, :shared_size].sum(axis=1)
        for genre, genre_slice in enumerate(self.genre_slices):
            components[:, genre] += np.vecdot(residuals[:, genre_slice], residuals[:, genre_slice])
        return components


class GeneticOptimiser:
    def __init__(self, loss: TuningLoss, initial_values: FloatArray, seed: int) -> None:
        self._loss, self._layout = loss, loss.layout
        self._random = np.random.default_rng(seed)
        self._lower_bounds = np.where(loss.free_mask, loss.prior.lower_bounds, initial_values)
        self._upper_bounds = np.where(loss.free_mask, loss.prior.upper_bounds, initial_values)
        self._bound_widths = self._upper_bounds - self._lower_bounds
        self._damping = 0.01
        self.best_parameters = initial_values
        self._loss_components = loss.compute_components(initial_values[None])[0]

    @property
    def loss(self) -> float:
        return float(self._loss_components.sum())

    def run_rounds(self, rounds: int, *, near_optimum: bool = False) -> Iterator[float]:
        """Improve `best_parameters`, and yield the completed fraction after each round."""
        for round_index in range(rounds):
            if round_index % 2:
                self._run_generation()
            initial_stride = 0.08 if near_optimum else 0.3
            self._refine_locally(initial_stride * (0.01 / initial_stride) ** (round_index / rounds))
            yield (round_index + 1) / rounds

    def _accept_best(self, models: FloatArray) -> int | None:
        components = self._loss.compute_components(models)
        best_index = int(components.sum(axis=1).argmin())
        if components[best_index].sum() >= self.loss:
            return None
        self.best_parameters, self._loss_components = models[best_index], components[best_index]
        return best_index

    def _create_mutants(self, genes: slice, rate: float) -> FloatArray:
        population = np.tile(self.best_parameters, (_POPULATION_SIZE, 1))
        shape = population[:, genes].shape
        sizes = self._random.choice([0.04, 0.12, 0.35], (_POPULATION_SIZE, 1))
        mutations = self._random.normal(size=shape) * sizes * self._bound_widths[genes]
        population[:, genes] += mutations * (self._random.random(shape) < rate)
        return population.clip(self._lower_bounds, self._upper_bounds)

    def _run_generation(self) -> None:
        """Run one generation for the per-genre parameters, and one for the shared parameters."""
        shared_size = self._layout.shared_size
        block_size = self._layout.genre_block_size
        genre_count = len(self._loss.genre_slices)
        for genes, rate in (
            (slice(shared_size, None), 2.5 / block_size),
            (slice(shared_size), 2.5 / shared_size),
        ):
            population = self._create_mutants(genes, rate)
            components = self._loss.compute_components(population)
            if genes.start:
                # Select parents independently for each genre.
                ranks = np.argsort(components[:, :-1], axis=0)[:4]
                blocks = population[:, genes].reshape(_POPULATION_SIZE, genre_count, block_size)
                parents = population[:4].copy()
                parents[:, genes] = blocks[ranks, np.arange(genre_count)].reshape(4, -1)
                fitter = components[ranks, np.arange(genre_count)] < self._loss_components[:-1]
                parents[:, genes] = np.where(
                    np.repeat(fitter, block_size, axis=1),
                    parents[:, genes],
                    self.best_parameters[genes],
                )
            else:
                parents = population[np.argsort(components.sum(axis=1))[:4]]
            # Crossover: add the mutations of each further parent cumulatively to the best parent.
            children = self.best_parameters + np.cumsum(parents - self.best_parameters, axis=0)
            self._accept_best(children.clip(self._lower_bounds, self._upper_bounds))

    def _refine_locally(self, stride: float) -> None:
        """Take one damped Gauss–Newton step.

        Finite differences over `stride` smooth small kinks in the loss.
        """
        loss = self._loss
        shared_size = self._layout.shared_size
        block_size = self._layout.genre_block_size
        step = stride * self._bound_widths * self._random.choice([-1, 1], len(self.best_parameters))
        out_of_bounds = (self.best_parameters + step > self._upper_bounds) | (
            self.best_parameters + step < self._lower_bounds
        )
        step[out_of_bounds] *= -1
        indices = np.arange(len(step))
        probe = np.where(
            indices < shared_size, indices, shared_size + (indices - shared_size) % block_size
        )
        free = np.flatnonzero(self._bound_widths)
        _, row = np.unique(probe[free], return_inverse=True)
        models = np.tile(self.best_parameters, (int(row.max()) + 2, 1))
        models[row, free] += step[free]
        residuals = loss.compute_residuals(models)
        residuals[:-1] -= residuals[-1]

        violations = loss.compute_range_violations(self.best_parameters)
        hessian = np.diag(loss.penalty_weight * (violations != 0) * step**2)
        gradient = loss.penalty_weight * violations * step
        for genre, genre_slice in enumerate(loss.genre_slices):
            in_genre = (free < shared_size) | ((free - shared_size) // block_size == genre)
            products = residuals[:, genre_slice] @ residuals[:, genre_slice].T
            hessian[np.ix_(free[in_genre], free[in_genre])] += products[
                np.ix_(row[in_genre], row[in_genre])
            ]
            gradient[free[in_genre]] += products[row[in_genre], -1]

        descent = -gradient * step
        at_bound = np.where(
            descent > 0,
            self.best_parameters >= self._upper_bounds,
            self.best_parameters <= self._lower_bounds,
        )
        active = np.flatnonzero(~at_bound & (np.diag(hessian) > 0))
        hessian = hessian[np.ix_(active, active)]
        trials = np.tile(self.best_parameters, (len(_DAMPING_FACTORS), 1))
        for trial, damping in zip(trials, self._damping * _DAMPING_FACTORS, strict=True):
            damped = hessian + damping * stride**2 * np.eye(len(active))
            trial[active] -= np.linalg.solve(damped, gradient[active]) * step[active]
        best_index = self._accept_best(trials.clip(self._lower_bounds, self._upper_bounds))
        change = 5 if best_index is None else _DAMPING_FACTORS[best_index]
        self._damping = float(np.clip(self._damping * change, 1e-3, 10))
