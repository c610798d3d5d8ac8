"""Reuse of the trained forecaster that a project file caches."""

from typing import TYPE_CHECKING

from daypart.core.job import SILENT_JOB, JobContext
from daypart.core.project.project import Project
from daypart.core.project.weeks import get_first_full_week
from daypart.core.services.training import compute_input_hash, is_ratings_change, load_forecaster

if TYPE_CHECKING:
    from daypart.core.forecast.forecaster import Forecaster


def get_forecaster_cache_key(project: Project) -> str:
    """Return the name of the shown channel's forecaster among a project file's derived results."""
    return f"forecaster:{project.channel.name}"


def load_or_train_forecaster(
    project: Project, cached: tuple[str, bytes] | None, *, job: JobContext = SILENT_JOB
) -> Forecaster | None:
    """Return an up-to-date forecaster for `project`, or None if it has no ratings.

    `cached` is the stored (input hash, serialised forecaster). As in the window, it is updated if
    only the ratings have changed, and retrained if it is otherwise stale or is unreadable.
    """
    if not project.get_batches("history"):
        return None
    input_hash, (cached_hash, data) = compute_input_hash(project), cached or ("", b"")
    forecaster = None
    if cached_hash == input_hash or is_ratings_change(cached_hash, input_hash):
        forecaster = load_forecaster(data, project, get_first_full_week(project))
    if forecaster and cached_hash == input_hash:
        return forecaster
    # Imported lazily, so that the window can call `get_forecaster_cache_key` without loading numba.
    from daypart.core.forecast.training import train_forecaster, update_forecaster

    if forecaster:
        forecaster = update_forecaster(forecaster, project.dataset, project.expert_settings, job)
        if not forecaster.needs_retraining:
            return forecaster
    return train_forecaster(project.dataset, project.expert_settings, job=job)
