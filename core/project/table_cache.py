"""Caches of the tables and other values that are derived from a project."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from itertools import islice
from threading import Lock
from typing import TYPE_CHECKING, Any
from uuid import UUID, uuid4
from weakref import WeakValueDictionary

import pandas as pd

if TYPE_CHECKING:
    from daypart.core.forecast.forecaster import ScheduleForecast
    from daypart.core.history.title_patterns import TitlePatterns
    from daypart.core.planning.alternatives import AlternativeRanker
    from daypart.core.project.merged_table import MergedTable
    from daypart.core.project.transmissions import PastTransmissions
    from daypart.core.schedule.licence_ledger import LicenceLedger

_MAX_IMPORTED_TABLES = 32
_MAX_MERGED_TABLES = 16
_MAX_PROJECTIONS = 128
"""Enough for every week of the longest plan, before and after an edit."""
_MAX_RATINGS_INDEXES = 4
_MAX_VIEW_MODELS = 32


class LruCache[Value]:
    """A thread-safe LRU cache. Callers share each value and must not modify it."""

    def __init__(self, max_size: int) -> None:
        self._max_size = max_size
        self._entries: OrderedDict[Hashable, tuple[Value, Sequence[object]]] = OrderedDict()
        """Each value with its `identical` objects. That reference prevents the reuse of an id."""
        self._lock = Lock()

    def list_latest(self, max_count: int) -> list[Value]:
        """Return the most recently used values."""
        with self._lock:
            return [value for value, _ in islice(reversed(self._entries.values()), max_count)]

    def get_or_compute(
        self, key: Hashable, compute: Callable[[], Value], *, identical: Sequence[object] = ()
    ) -> Value:
        """Return the value for `key` and `identical`, which are all the inputs of `compute`.

        The objects in `identical` are immutable, and are compared by identity.
        """
        key = key, *map(id, identical)
        with self._lock:
            if entry := self._entries.get(key):
                self._entries.move_to_end(key)
                return entry[0]
        value = compute()
        with self._lock:
            self._entries[key] = value, identical
            if len(self._entries) > self._max_size:
                self._entries.popitem(last=False)
        return value


class ProjectCache:
    """The caches shared by a project and its edited copies, and freed with the last of them.

    Only the id is pickled. A project that returns from the worker process therefore carries no
    frames, and uses the same cache as the project that was sent.
    """

    def __init__(self, cache_id: UUID | None = None) -> None:
        self.imported_tables = LruCache[pd.DataFrame](_MAX_IMPORTED_TABLES)
        self.merged_tables: LruCache[MergedTable] = LruCache(_MAX_MERGED_TABLES)
        self.join_keys = LruCache[object](4)
        self.projections: LruCache[ScheduleForecast] = LruCache(_MAX_PROJECTIONS)
        self.title_patterns: LruCache[TitlePatterns] = LruCache(1)
        self.alternative_rankers: LruCache[AlternativeRanker] = LruCache(1)
        self.ratings_indexes = LruCache[object](_MAX_RATINGS_INDEXES)
        self.past_transmissions: LruCache[PastTransmissions] = LruCache(2)
        self.ledgers: LruCache[LicenceLedger] = LruCache(2)
        self.view_models = LruCache[Any](_MAX_VIEW_MODELS)
        """Values, such as charts, that an edit of the plan does not change."""
        self._id = cache_id or uuid4()
        _CACHES_BY_ID[self._id] = self

    def __reduce__(self) -> tuple[Callable[[UUID], ProjectCache], tuple[UUID]]:
        return _get_or_create_cache, (self._id,)


_CACHES_BY_ID: WeakValueDictionary[UUID, ProjectCache] = WeakValueDictionary()


def _get_or_create_cache(cache_id: UUID) -> ProjectCache:
    return _CACHES_BY_ID.get(cache_id) or ProjectCache(cache_id)
