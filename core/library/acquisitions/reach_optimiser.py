"""Select the titles that maximise expected audience reach within a budget."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from daypart.core.array_types import AnyFloatArray, AnyIntArray
from daypart.core.job import SILENT_JOB, JobContext


@dataclass(frozen=True)
class PurchaseSelection:
    rows: tuple[int, ...]
    marginal_reach: tuple[float, ...]
    """Expected fraction of viewers that each title adds to the titles before it."""
    price: float

    @property
    def reach(self) -> float:
        return sum(self.marginal_reach)


def evaluate_selection(
    view_probabilities: AnyFloatArray, prices: AnyFloatArray, rows: Sequence[int]
) -> PurchaseSelection:
    """Compute the reach and price of `rows`.

    `view_probabilities` is indexed by title and viewer.
    """
    unreached = np.cumprod(1 - view_probabilities[list(rows)], axis=0, dtype=np.float64).mean(1)
    marginal_reach = -np.diff(unreached, prepend=1.0)
    return PurchaseSelection(
        tuple(rows), tuple(marginal_reach.tolist()), float(np.nansum(prices[list(rows)]))
    )


def select_top_ranked(
    order: AnyIntArray, prices: AnyFloatArray, budget: float | None, max_titles: int
) -> list[int]:
    """Return up to `max_titles` rows in `order`, skipping those that exceed the remaining
    budget.
    """
    selected_rows: list[int] = []
    for row in order:
        if len(selected_rows) < max_titles and (budget is None or prices[row] <= budget):
            selected_rows.append(int(row))
            budget = None if budget is None else budget - prices[row]
    return selected_rows


def maximise_reach(
    view_probabilities: AnyFloatArray,
    prices: AnyFloatArray,
    budget: float | None,
    max_titles: int,
    *,
    job: JobContext = SILENT_JOB,
) -> PurchaseSelection:
    """Greedily select titles by marginal reach, both per title and per unit of price.

    Returns the best of the greedy selections and the plain ranking. With a `budget`, titles whose
    price is NaN are excluded.
    """
    ranking = np.argsort(-view_probabilities.mean(1), kind="stable")
    selections = [select_top_ranked(ranking, prices, budget, max_titles)]
    for price_exponent in (0.0,) if budget is None else (0.0, 0.5, 1.0):
        costs = np.maximum(np.nan_to_num(prices), 1e-9) ** price_exponent
        unreached = np.ones(view_probabilities.shape[1], view_probabilities.dtype)
        remaining_budget = budget
        eligible = np.ones(len(view_probabilities), bool)
        selected_rows: list[int] = []
        while len(selected_rows) < max_titles:
            job.raise_if_cancelled()
            job.report_progress(len(selected_rows) / max_titles, "Choosing titles")
            if remaining_budget is not None:
                eligible &= prices <= remaining_budget
            if not eligible.any():
                break
            row = int(np.where(eligible, view_probabilities @ unreached / costs, -1).argmax())
            selected_rows.append(row)
            eligible[row] = False
            unreached *= 1 - view_probabilities[row]
            unreached /= max(float(unreached.max()), 1e-30)
            remaining_budget = None if remaining_budget is None else remaining_budget - prices[row]
        selections.append(selected_rows)
    return max(
        (evaluate_selection(view_probabilities, prices, rows) for rows in reversed(selections)),
        key=lambda selection: selection.reach,
    )
