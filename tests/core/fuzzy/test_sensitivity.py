import numpy as np

from daypart.core.fuzzy.editing.sensitivity import (
    CellSensitivity,
    compute_daily_response,
    compute_sensitivities,
)
from daypart.core.fuzzy.parameter_layout import DEMAND


def test_a_pin_that_changes_demand_is_never_reported_as_having_no_effect(small_forecaster):
    knowledge_base = small_forecaster.knowledge_base
    tuned, changed_count = knowledge_base.get_parameters(), 0

    def compute_demand(model):
        response = compute_daily_response(knowledge_base, model, DEMAND, 0, 5)
        return list(response.values_by_day_type.values())

    for position, index in enumerate(knowledge_base.layout.get_indices("H1", 0).flat):
        pinned = tuned.copy()
        pinned[index] = 1.0
        if not np.allclose(compute_demand(pinned), compute_demand(tuned)):
            changed_count += 1
            sensitivities = compute_sensitivities(knowledge_base, pinned, "H1", 0)
            assert sensitivities[position] is CellSensitivity.ACTIVE
    assert changed_count > 3
