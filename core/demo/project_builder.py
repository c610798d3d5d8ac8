"""Build the simulated demo project that opens on first launch."""

# The first launch imports this module to start the job, before it shows any progress.
__lazy_modules__ = [
    "daypart.core.demo.audience_model",
    "daypart.core.demo.catalogue_generator",
    "daypart.core.demo.config",
    "daypart.core.demo.initial_plan",
    "daypart.core.demo.library_data",
    "daypart.core.demo.market",
    "daypart.core.demo.panel_measurement",
    "daypart.core.project.import_batch",
    "daypart.core.project.import_edits",
    "daypart.core.project.project",
    "daypart.core.schedule.rules",
    "daypart.core.storage.project_file",
    "numpy",
    "pandas",
]

import shutil
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from random import Random

import numpy as np
import pandas as pd

from daypart.core.demo.audience_model import CLOCK
from daypart.core.demo.catalogue_generator import generate_catalogue
from daypart.core.demo.config import load_demo_config
from daypart.core.demo.initial_plan import apply_initial_plan, get_intended_titles
from daypart.core.demo.library_data import generate_library_data
from daypart.core.demo.market import simulate_market
from daypart.core.demo.panel_measurement import (
    BREAK_MINUTES_PER_HOUR,
    simulate_breaks,
    simulate_ratings,
)
from daypart.core.job import SILENT_JOB, JobContext
from daypart.core.project.import_batch import encode_batch
from daypart.core.project.import_edits import merge_imported_data
from daypart.core.project.project import Project
from daypart.core.schedule.rules import (
    DEFAULT_DAYPARTS,
    Junction,
    PlanningRules,
    Quota,
    TimeWindow,
    Watershed,
)
from daypart.core.storage.app_directories import get_prebuilt_demo_path
from daypart.core.storage.atomic_write import write_atomically
from daypart.core.storage.project_file import create_project_file

DEMO_JOB_NAME = "Simulating the demo channel"

_LISTED_WEEKS = 2
"""Number of future weeks with published competitor listings."""
_DAYPART_PRICES = (260, 300, 380, 560, 280)


def build_demo_project(
    seed: int = 0, *, weeks: int = 104, today: date | None = None, job: JobContext = SILENT_JOB
) -> Project:
    """Build a project with `weeks` weeks of ratings, ending on the Sunday before `today`, and a
    draft plan.
    """
    job.report_progress(0, DEMO_JOB_NAME)
    market = simulate_market(seed, weeks, today)
    channel_name = load_demo_config().channels[0].name
    history = simulate_ratings(market, np.random.default_rng(seed))
    listings = pd.concat(market.future_schedules[1:])
    listings = listings[
        listings["start"]
        < CLOCK.get_day_span(market.first_unrated_day + timedelta(weeks=_LISTED_WEEKS))[0]
    ]
    titles = generate_catalogue(market, set(get_intended_titles(market).values()), Random(seed))
    appeal_by_title = {title.name: market.programmes[title.name].appeal for title in titles}
    library = generate_library_data(
        titles, appeal_by_title, market.first_unrated_day - timedelta(1), seed=seed
    )
    batches = [
        encode_batch("history", "Simulated ratings", history),
        encode_batch(
            "breaks",
            "Simulated ad breaks",
            simulate_breaks(history[history["channel"] == channel_name]),
        ),
        encode_batch("schedule", "Simulated listings of the competitors", listings),
        encode_batch("viewing", "Simulated catch-up log", library.viewing),
        encode_batch("reviews", "Simulated reviews", library.reviews),
    ]
    job.raise_if_cancelled()
    job.report_progress(0.6, "Carrying its schedule forward")
    project = merge_imported_data(
        Project(rules=_create_rules()),
        batches=batches,
        titles=library.titles,
        channel_name=channel_name,
    )
    channel = replace(
        project.channel, clock=CLOCK, unit="%", country=load_demo_config().country, simulated=True
    )
    return apply_initial_plan(replace(project, channel=channel), market)


def create_demo_file(path: Path, *, job: JobContext) -> None:
    """Save the default demo project at `path`, simulating it unless it was prebuilt."""
    if not copy_prebuilt_demo(path):
        create_project_file(path, build_demo_project(job=job))


def copy_prebuilt_demo(path: Path) -> bool:
    """Copy the prebuilt, tuned demo project to `path`. Return False if there is none."""
    if not get_prebuilt_demo_path().is_file():
        return False
    with write_atomically(path) as temporary_path:
        shutil.copyfile(get_prebuilt_demo_path(), temporary_path)
    return True


def _create_rules() -> PlanningRules:
    return PlanningRules(
        dayparts=tuple(
            replace(part, price=price, break_minutes=BREAK_MINUTES_PER_HOUR)
            for part, price in zip(DEFAULT_DAYPARTS, _DAYPART_PRICES, strict=True)
        ),
        quotas=(Quota("News", min_percent=18), Quota("Children", min_percent=6)),
        watersheds=(Watershed("Children", TimeWindow(6 * 60, 18 * 60)),),
        junctions=(Junction(13 * 60), Junction(19 * 60)),
    )
