import pickle
from dataclasses import replace

from evening_channel import create_evening_project

from daypart.core.project.value_sharing import share_equal_values


def test_unpickled_project_stays_equal_and_shares_what_did_not_change():
    original = create_evening_project()
    removed_name, changed_name, *other_names = original.catalogue
    catalogue = {name: original.catalogue[name] for name in reversed(other_names)}
    catalogue[changed_name] = replace(original.catalogue[changed_name], genre="Quiz")
    edited = pickle.loads(pickle.dumps(replace(original, catalogue=catalogue, horizon_weeks=7)))
    shared = share_equal_values(edited, original)
    assert shared == edited
    assert list(shared.catalogue) == list(catalogue)
    assert removed_name not in shared.catalogue
    assert all(shared.catalogue[name] is original.catalogue[name] for name in other_names)
    assert shared.scenarios is original.scenarios
    assert shared.batches is original.batches
