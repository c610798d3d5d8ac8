import pickle
import weakref
from dataclasses import replace

import pandas as pd
from history_builders import import_rows, make_evening_history

from daypart.core.project.table_cache import LruCache


def test_edited_and_unpickled_copies_share_tables_and_other_projects_do_not():
    project = import_rows(make_evening_history(7))
    assert replace(project, layouts={"a": "{}"}).history is project.history
    assert pickle.loads(pickle.dumps(project)).history is project.history
    assert import_rows(make_evening_history(7)).history is not project.history


def test_cache_is_freed_with_its_project():
    project = import_rows(make_evening_history(7))
    cache = weakref.ref(project.cache)
    del project
    assert cache() is None


def test_identical_objects_are_compared_by_identity():
    cache, titles = LruCache(2), ["News"]
    frame = cache.get_or_compute("a", pd.DataFrame, identical=[titles])
    assert cache.get_or_compute("a", pd.DataFrame, identical=[titles]) is frame
    assert cache.get_or_compute("a", pd.DataFrame, identical=[["News"]]) is not frame


def test_least_recently_used_frame_is_evicted():
    cache = LruCache(2)
    first, second = (cache.get_or_compute(key, pd.DataFrame) for key in "ab")
    cache.get_or_compute("a", pd.DataFrame)
    cache.get_or_compute("c", pd.DataFrame)
    assert cache.get_or_compute("a", pd.DataFrame) is first
    assert cache.get_or_compute("b", pd.DataFrame) is not second
