import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("module", "slow_modules"),
    [
        ("forecast.forecaster", {"numba", "scipy", "daypart.core.forecast.training"}),
        ("services.training", {"numba", "scipy", "daypart.core.forecast.forecaster"}),
        ("demo.project_builder", {"numpy", "pandas"}),
    ],
)
def test_import_does_not_load_slow_modules(module, slow_modules):
    script = f"import sys, daypart.core.{module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert f"daypart.core.{module}" in loaded
    assert not slow_modules.intersection(loaded)
