"""The controller through which the Knowledge pages read and edit the knowledge base."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from daypart.core.fuzzy.editing.matrix_cells import (
    MatrixCell,
    get_published_pins,
    list_matrix_cells,
)
from daypart.core.fuzzy.editing.membership_functions import (
    VARIABLE_LABELS,
    CurveParameter,
    FuzzyTerm,
)
from daypart.core.fuzzy.editing.sensitivity import CellSensitivity, compute_sensitivities
from daypart.core.fuzzy.expert_settings import ExpertSettings, PinValue, find_nearest_label
from daypart.core.fuzzy.knowledge_base import KnowledgeBase, create_untuned_knowledge_base
from daypart.core.fuzzy.parameter_layout import MATRICES
from daypart.core.view_models.pin_effects import compute_pin_effect
from daypart.ui.knowledge.rules_export_job import run_rules_export
from daypart.ui.state.app_state import AppState
from daypart.ui.state.topics import Topic

KNOWLEDGE_BASE_TOPICS = frozenset(
    {Topic.EXPERT_SETTINGS, Topic.FORECASTER, Topic.CHANNEL, Topic.THEME}
)
"""The change topics that can affect how the knowledge base is displayed."""
UNTUNED_MESSAGE = "Appears once the model is tuned on past ratings."


class KnowledgeBaseController:
    def __init__(self, app_state: AppState) -> None:
        self.app_state = app_state

    @property
    def is_tuned(self) -> bool:
        """Whether a forecaster exists.

        Until then the kernel is not loaded, and loading it would block the UI.
        """
        return self.app_state.forecaster is not None

    @property
    def expert_settings(self) -> ExpertSettings:
        return self.app_state.project.expert_settings

    @property
    def knowledge_base(self) -> KnowledgeBase:
        if self.app_state.forecaster:
            return self.app_state.forecaster.knowledge_base
        return create_untuned_knowledge_base(
            self.app_state.project.channel.clock, self.expert_settings
        )

    @property
    def genres(self) -> list[str]:
        """The model's genres, with renames applied."""
        return [self.expert_settings.resolve_genre(name) for name in self.knowledge_base.genres]

    @property
    def main_genre(self) -> str:
        """The genre with the most airings in the displayed week."""
        indices = self.knowledge_base.genre_mapping.get_indices(self.app_state.week_forecast.table)
        return self.genres[int(np.bincount(indices, minlength=1).argmax())]

    @property
    def has_curve_pins(self) -> bool:
        return self.expert_settings.reset_parts(VARIABLE_LABELS) != self.expert_settings

    def get_matrix(self, part: str, genre: int) -> tuple[list[MatrixCell], list[CellSensitivity]]:
        """Return the cells of a matrix and their sensitivities, which are all active if untuned."""
        knowledge_base, settings = self.knowledge_base, self.expert_settings
        cells = list_matrix_cells(knowledge_base, settings, [part], genre)
        if not self.is_tuned:
            return cells, [CellSensitivity.ACTIVE] * len(cells)
        parameters = knowledge_base.get_parameters(settings)
        return cells, compute_sensitivities(knowledge_base, parameters, part, genre)

    def describe_pins(self, cells: Sequence[MatrixCell]) -> tuple[str, str]:
        """Return the effect on the shown week of the pins in `cells`, or else of all pins, and a
        warning if all pins together go beyond anything measured.
        """
        pins, week_forecast = self.expert_settings.pins, self.app_state.week_forecast
        if not pins or not self.is_tuned:
            return "", ""
        total = compute_pin_effect(week_forecast, pins)
        keys = pins.keys() & _list_keys(cells)
        effect = compute_pin_effect(week_forecast, keys) if 0 < len(keys) < len(pins) else total
        subject = {0: "your pins", 1: "this pin"}.get(len(keys), "these pins")
        return effect.format_change(subject), total.format_warning()

    def apply_settings(self, edit_name: str, expert_settings: ExpertSettings) -> None:
        self.app_state.apply_edit(
            edit_name, replace(self.app_state.project, expert_settings=expert_settings)
        )

    def pin_cells(self, cells: Sequence[MatrixCell], pin: PinValue) -> None:
        if cells:
            settings = self.expert_settings.add_pins(dict.fromkeys(_list_keys(cells), pin))
            self.apply_settings(f"Set {_format_cell_names(cells)} to {pin}", settings)

    def release_cells(self, cells: Sequence[MatrixCell]) -> None:
        if pinned := [cell for cell in cells if cell.pin is not None]:
            settings = self.expert_settings.remove_pins(_list_keys(pinned))
            self.apply_settings(f"Release {_format_cell_names(pinned)}", settings)

    def convert_pins_to_ranges(self, cells: Sequence[MatrixCell]) -> None:
        """Unpin `cells`, and make the label nearest to each pin the cell's prior range."""
        if pinned := [cell for cell in cells if cell.pin is not None]:
            labels = {cell.parameter.key: find_nearest_label(cell.value) for cell in pinned}
            settings = self.expert_settings.set_ranges(labels)
            self.apply_settings(f"Set the Range of {_format_cell_names(pinned)}", settings)

    def reset_matrices(self, parts: Sequence[str], genre: int) -> None:
        cells = list_matrix_cells(self.knowledge_base, self.expert_settings, parts, genre)
        settings = self.expert_settings.reset_parameters(_list_keys(cells))
        self.apply_settings(f"Reset {' and '.join(parts)}", settings)

    def reset_all_matrices(self) -> None:
        self.apply_settings("Reset All Matrices", self.expert_settings.reset_parts(MATRICES))

    def pin_published_values(self, parts: Sequence[str], genre: int, published_genre: int) -> None:
        settings = self.expert_settings
        pins = get_published_pins(self.knowledge_base, settings, parts, genre, published_genre)
        self.apply_settings(f"Pin the Paper's {' and '.join(parts)}", settings.add_pins(pins))

    def pin_curve(self, term: FuzzyTerm, parameter: CurveParameter, value: float) -> None:
        """Pin `parameter`, the centre or width of `term`, at `value` in axis units."""
        verb = "Move" if parameter is term.centre else "Reshape"
        settings = self.expert_settings.add_pins(parameter.create_pin(value))
        self.apply_settings(f"{verb} the {term.name} Curve", settings)

    def release_curve(self, term: FuzzyTerm) -> None:
        settings = self.expert_settings.remove_pins({term.centre.key, term.width.key})
        self.apply_settings(f"Release the {term.name} Curve", settings)

    def release_all_curves(self) -> None:
        self.apply_settings("Release All Curves", self.expert_settings.reset_parts(VARIABLE_LABELS))

    def export_rules(self, path: Path) -> None:
        app_state = self.app_state
        inputs = path, app_state.project, self.knowledge_base, app_state.selection.week
        app_state.jobs.start_job(
            "Exporting the rules",
            run_rules_export,
            *inputs,
            on_done=lambda _: app_state.show_status(f"Saved {path.name}"),
        )


def _list_keys(cells: Sequence[MatrixCell]) -> list[str]:
    return [cell.parameter.key for cell in cells]


def _format_cell_names(cells: Sequence[MatrixCell]) -> str:
    first = cells[0].parameter
    name = f"{first.row} → {first.column}" if len(cells) == 1 else f"{len(cells)} cells"
    return f"{first.part} {name}" + (f" for {first.genre}" if first.genre else "")
