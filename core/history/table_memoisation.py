"""Memoisation of functions of a table that is never modified, such as the history."""

import weakref
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Concatenate

import pandas as pd

_MAX_RESULTS_PER_TABLE = 32


def memoise_per_table[**P, Result](
    function: Callable[Concatenate[pd.DataFrame, P], Result],
) -> Callable[Concatenate[pd.DataFrame, P], Result]:
    """Cache results by the identity of the first argument, until that table is freed.

    The other arguments must be hashable. Callers share each result and must not modify it.
    """
    cached_functions: dict[int, Callable[..., Result]] = {}

    @wraps(function)
    def call_cached(table: pd.DataFrame, /, *args: P.args, **kwargs: P.kwargs) -> Result:
        key = id(table)
        if key not in cached_functions:
            reference = weakref.ref(table, lambda _: cached_functions.pop(key, None))

            def call_function(*args: P.args, **kwargs: P.kwargs) -> Result:
                live_table = reference()
                assert live_table is not None
                return function(live_table, *args, **kwargs)

            cached_functions[key] = lru_cache(_MAX_RESULTS_PER_TABLE)(call_function)
        return cached_functions[key](*args, **kwargs)

    return call_cached
