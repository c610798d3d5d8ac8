"""The parts of the application state that a view can subscribe to."""

from enum import StrEnum, auto

from daypart.core.services.training import TRAINING_INPUT_FIELDS


class Topic(StrEnum):
    # One member per `Project` field. Its value is the field name that `Workspace` reports.
    CHANNEL = auto()
    BATCHES = auto()
    IMPORTS = auto()
    IMPORT_NOTES = auto()
    DEFAULT_CHANNEL_NAME = auto()
    ALIASES = auto()
    TITLE_JOINS = auto()
    CATALOGUE = auto()
    SCENARIOS = auto()
    SCENARIO = auto()
    BASELINE = auto()
    TEMPLATES = auto()
    RULES = auto()
    EXPERT_SETTINGS = auto()
    FORECAST_SNAPSHOTS = auto()
    ACCEPTED_PROPOSALS = auto()
    LAYOUTS = auto()
    EDIT_ARCHIVES = auto()
    CONFIRMED_SLOTS = auto()
    COMPETITOR_EDITS = auto()
    ESTIMATES = auto()
    PUBLICATIONS = auto()
    HORIZON_WEEKS = auto()
    OTHER_CHANNELS = auto()

    # State outside the project.
    FILE = auto()
    """Another project was opened, or this one was saved under a new path."""
    WEEK = auto()
    SELECTION = auto()
    """The selected airings or the selected day."""
    TITLE = auto()
    """The selected catalogue title."""
    FORECASTER = auto()
    WEEK_FORECAST = auto()
    """Added by `AppState.emit_changes` whenever an input of the week forecast changes."""
    THEME = auto()


TRAINING_TOPICS = frozenset(map(Topic, TRAINING_INPUT_FIELDS))
"""The topics that can make the forecaster stale."""
