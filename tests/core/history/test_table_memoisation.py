import weakref

import pandas as pd

from daypart.core.history.table_memoisation import memoise_per_table


def test_results_are_cached_per_table_and_argument_until_the_table_is_freed():
    scale_table = memoise_per_table(lambda table, factor: table * factor)
    first, second = pd.DataFrame({"rating": [1]}), pd.DataFrame({"rating": [5]})
    result = weakref.ref(scale_table(first, 2))
    assert scale_table(first, 2) is result()
    assert scale_table(first, 3)["rating"].tolist() == [3]
    assert scale_table(second, 2)["rating"].tolist() == [10]
    del first
    assert result() is None
