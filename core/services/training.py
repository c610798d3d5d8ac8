"""Train and backtest a project's forecaster, and hash its inputs to detect stale results."""

# The first screen needs only the hashes. Training loads numba and SciPy, in the worker process.
__lazy_modules__ = [
    "daypart.core.forecast.evaluation.backtest",
    "daypart.core.forecast.evaluation.metrics",
    "daypart.core.forecast.forecaster",
    "daypart.core.forecast.training",
]

import hashlib
import logging
from dataclasses import replace
from datetime import date
from importlib.metadata import version

import msgspec

from daypart.core.forecast.evaluation.backtest import run_backtest
from daypart.core.forecast.evaluation.metrics import BacktestResult
from daypart.core.forecast.forecaster import Forecaster
from daypart.core.forecast.training import train_forecaster, update_forecaster
from daypart.core.fuzzy.knowledge_base import create_untuned_knowledge_base
from daypart.core.job import SILENT_JOB, JobContext
from daypart.core.project.project import Project
from daypart.core.services.week_forecast import create_week_forecast

TRAINING_INPUT_FIELDS = frozenset(
    {"channel", "imports", "default_channel_name", "aliases", "catalogue", "expert_settings"}
    | {"competitor_edits", "title_joins"}
)
"""The `Project` fields that `compute_input_hash` reads."""
_RELEASE = version("daypart")


def compute_target_hash(project: Project) -> str:
    """Hash the forecast target (channel and audience) and the Daypart release.

    A forecaster is unusable if this hash differs, since another release may use another model.
    """
    channel, has_history = project.channel, bool(project.get_batches("history"))
    return _compute_digest((_RELEASE, channel.name, channel.audience, has_history))


def compute_input_hash(project: Project) -> str:
    """Hash every training input. The result starts with `compute_target_hash(project)`."""
    channel = project.channel
    tables = [project.get_batches(kind) for kind in ("schedule", "breaks", "minutes")]
    title_attributes = sorted(
        (title.name, title.genre, title.score or 0.0)
        for title in project.catalogue.values()
        if title.genre or title.score is not None
    )
    digests = [batch.digest for batches in tables for batch in batches]
    # Expert pins do not affect training.
    settings = channel.clock, channel.calendar_settings, replace(project.expert_settings, pins={})
    sections = (
        settings,
        # An update, which is faster than training, suffices for both of these.
        ([batch.digest for batch in project.get_batches("history")], project.competitor_edits),
        (digests, project.aliases, project.title_joins.homonyms, title_attributes),
    )
    return ":".join([compute_target_hash(project), *map(_compute_digest, sections)])


def is_ratings_change(old_hash: str, new_hash: str) -> bool:
    """Return whether two input hashes have different ratings, but the same target and settings."""
    old, new = old_hash.split(":"), new_hash.split(":")
    return old[:2] == new[:2] and old[2] != new[2]


def reset_knowledge_base(forecaster: Forecaster, project: Project) -> Forecaster:
    """Return `forecaster` with an untuned knowledge base, so that tuning restarts from the expert's
    matrices.
    """
    return replace(
        forecaster,
        knowledge_base=create_untuned_knowledge_base(
            project.channel.clock, project.expert_settings
        ),
    )


def train_project_forecaster(
    project: Project, warm_start: Forecaster | None = None, *, job: JobContext = SILENT_JOB
) -> bytes:
    """Train a forecaster for `project` and return it serialised."""
    return train_forecaster(
        project.dataset, project.expert_settings, warm_start=warm_start, job=job
    ).to_bytes()


def update_project_forecaster(
    project: Project, forecaster: Forecaster, *, job: JobContext = SILENT_JOB
) -> bytes:
    """Update `forecaster` with the ratings of `project` and return it serialised."""
    return update_forecaster(forecaster, project.dataset, project.expert_settings, job).to_bytes()


def load_forecaster(
    data: bytes, project: Project, week: date, *, job: JobContext = SILENT_JOB
) -> Forecaster | None:
    """Deserialise a forecaster, and forecast `week` once to load the modules that prediction needs.

    Return None if `data` is invalid.
    """
    try:
        forecaster = Forecaster.from_bytes(data)
    except Exception:
        # The data is only a cache: after any failure, the forecaster is retrained.
        logging.getLogger(__name__).exception("The cached forecaster cannot be read")
        return None
    _ = create_week_forecast(project, forecaster, week).change_from_last_week
    return forecaster


def backtest_project(
    project: Project, week_count: int, *, job: JobContext = SILENT_JOB
) -> BacktestResult:
    """Backtest the last `week_count` rated weeks of `project`."""
    return run_backtest(project.dataset, project.expert_settings, week_count, job=job)


def _compute_digest(value: object) -> str:
    data = msgspec.msgpack.encode(value, order="deterministic", enc_hook=str)
    return hashlib.sha256(data).hexdigest()[:24]
