"""Does the slow work of a first launch in advance: `python -m daypart.app.prebuild`.

It compiles the bytecode and every numba kernel, and writes the demo project with its tuned
forecaster. `start.py` and the package build both run it.
"""

import compileall
from contextlib import closing
from pathlib import Path

from daypart import app, core, ui
from daypart.core.demo.project_builder import build_demo_project
from daypart.core.project.project import Project
from daypart.core.services.forecaster_cache import get_forecaster_cache_key
from daypart.core.services.training import compute_input_hash, train_project_forecaster
from daypart.core.storage.app_directories import get_prebuilt_demo_path
from daypart.core.storage.atomic_write import write_atomically
from daypart.core.worker_process import block_sklearn_import
from daypart.core.workspace import Workspace

_SHORT_HISTORY_WEEKS = 2


def write_prebuilt_demo(project: Project) -> None:
    """Train a forecaster for `project`, and save both at `get_prebuilt_demo_path()`."""
    path = get_prebuilt_demo_path()
    path.parent.mkdir(exist_ok=True)
    with (
        write_atomically(path) as temporary_path,
        closing(Workspace.create_file(temporary_path, project)) as workspace,
    ):
        workspace.save_derived(
            get_forecaster_cache_key(project),
            compute_input_hash(project),
            train_project_forecaster(project),
        )


def main() -> None:
    block_sklearn_import()
    for package in (app, core, ui):
        compileall.compile_dir(Path(*package.__path__), quiet=1)
    # Only a history of at most `MAX_SMOOTHED_ROWS` rows calls the smoother's kernels.
    train_project_forecaster(build_demo_project(weeks=_SHORT_HISTORY_WEEKS))
    write_prebuilt_demo(build_demo_project())


if __name__ == "__main__":
    main()
