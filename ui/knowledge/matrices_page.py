"""The Matrices page: editors for the matrices of one inference step, and a plot of its output."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QMenu,
    QPushButton,
    QSizePolicy,
    QSlider,
    QVBoxLayout,
    QWidget,
)

from daypart.core.errors import DaypartError
from daypart.core.fuzzy.editing.cell_labels import MATRIX_TITLES
from daypart.core.fuzzy.editing.matrix_cells import (
    MatrixCell,
    list_published_genres,
)
from daypart.core.fuzzy.editing.sensitivity import CellSensitivity
from daypart.core.fuzzy.expert_settings import (
    STRENGTH_RANGES,
    PinValue,
    parse_pin_value,
)
from daypart.core.fuzzy.parameter_layout import PER_GENRE_MATRICES
from daypart.core.fuzzy.rules.rule_base import INFERENCE_STEPS
from daypart.ui.knowledge.controller import KNOWLEDGE_BASE_TOPICS, KnowledgeBaseController
from daypart.ui.knowledge.matrix_view import MatrixView
from daypart.ui.knowledge.response_plot import ResponsePlot
from daypart.ui.state.app_state import AppState
from daypart.ui.state.topics import Topic
from daypart.ui.widgets import theme
from daypart.ui.widgets.controls import create_action, create_button, create_label, escape_mnemonics
from daypart.ui.widgets.layouts import create_hbox, create_vbox, set_content_widget
from daypart.ui.widgets.segmented_control import create_segmented_control

_STRENGTH_DESCRIPTIONS = "weak", "weak to moderate", "moderate", "moderate to sharp", "sharp"
_LEGEND = "Expert's range | value in use. Arrow: the data disagree. Hatched: no effect."


class MatricesPage(QWidget):
    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self._app_state, self._controller = app_state, KnowledgeBaseController(app_state)
        self._step = next(iter(INFERENCE_STEPS))
        self.step_buttons = create_segmented_control(self, INFERENCE_STEPS, self.show_step)
        self.genre_combo = QComboBox(minimumContentsLength=16)
        self.genre_combo.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.genre_combo.activated.connect(self._refresh_matrices)
        self.reset_button = QPushButton("Reset to the &Paper's Values")
        self.reset_button.setMenu(self._create_reset_menu())
        self.views = [MatrixView(), MatrixView()]
        self._title_labels = [create_label(bold=True), create_label(bold=True)]
        self.response_plot = ResponsePlot()
        self.sentence_label = create_label(bold=True, scale=1.15)
        self.explanation_label = create_label(muted=True)
        self.effect_label, self.warning_label = create_label(), create_label(bold=True)
        self.strength_buttons = {
            label: create_button(label, partial(self._pin_selection, label))
            for label in STRENGTH_RANGES
        }
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(0, 100)
        self.slider.setTracking(False)
        self.release_button = create_button("Re&lease", self._release_selection, "pin-off-outline")
        self.use_as_range_button = create_button("Use as &Range", self._use_pins_as_ranges)
        self._create_layout()
        for view in self.views:
            view.matrix_model.text_entered.connect(self._apply_typed_text)
            view.release_requested.connect(self._release_selection)
            view.selectionModel().selectionChanged.connect(
                partial(self._handle_selection_change, view)
            )
            view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
            for label, description in zip(STRENGTH_RANGES, _STRENGTH_DESCRIPTIONS, strict=True):
                view.addAction(
                    create_action(
                        view,
                        f"{label}\t{description}",
                        partial(self._pin_selection, label),
                    )
                )
            view.addAction(create_action(view, "Release", self._release_selection))
        self.slider.valueChanged.connect(lambda value: self._pin_selection(value / 100))
        app_state.subscribe(self, KNOWLEDGE_BASE_TOPICS, self._refresh_matrices)
        app_state.subscribe(self, {Topic.WEEK_FORECAST}, self._show_pin_effect)

    def _create_layout(self) -> None:
        middle = QWidget()
        row = QHBoxLayout(middle)
        row.setContentsMargins(0, 0, 0, 0)
        self._columns = [QWidget(), QWidget()]
        for container, title, view in zip(
            self._columns, self._title_labels, self.views, strict=True
        ):
            column = QVBoxLayout(container)
            column.setContentsMargins(0, 0, 0, 0)
            column.addWidget(title)
            column.addWidget(view, 100)
            column.addStretch(1)
            row.addWidget(container, 1)
        row.addWidget(self.response_plot, 1)
        for (label, push_button), description in zip(
            self.strength_buttons.items(), _STRENGTH_DESCRIPTIONS, strict=True
        ):
            push_button.setToolTip(f"Pin as {description}")
            push_button.setFixedWidth(push_button.fontMetrics().horizontalAdvance(label) + 28)
        # Clicking these controls must leave the keyboard focus on the matrix.
        for control in (
            *self.strength_buttons.values(),
            self.slider,
            self.release_button,
            self.use_as_range_button,
        ):
            control.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.slider.setAccessibleName("Strength")
        self.slider.setFixedWidth(130)
        self.release_button.setToolTip("Give the cell back to tuning (Delete)")
        self.use_as_range_button.setToolTip(
            "Release the cell, and let tuning be drawn toward this word"
        )
        for push_button in (self.release_button, self.use_as_range_button):
            push_button.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        legend = create_label(_LEGEND, muted=True)
        legend.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        # Let long labels be clipped, so that the page never widens the window.
        for text_label in (
            self.sentence_label,
            self.explanation_label,
            self.effect_label,
            self.warning_label,
            legend,
            *self._title_labels,
        ):
            text_label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        top_bar = create_hbox(
            *self.step_buttons.values(), None, "&Genre", self.genre_combo, self.reset_button
        )
        bottom_bar = create_hbox(
            *self.strength_buttons.values(),
            self.slider,
            self.release_button,
            self.use_as_range_button,
            legend,
        )
        set_content_widget(
            self,
            create_vbox(
                top_bar,
                middle,
                self.sentence_label,
                self.explanation_label,
                self.effect_label,
                self.warning_label,
                bottom_bar,
                stretch=middle,
            ),
            8,
        )

    def _create_reset_menu(self) -> QMenu:
        menu = QMenu(self)
        menu.addAction(
            create_action(
                menu, "The Paper's Ranges, in These Matrices", self._reset_displayed_matrices
            )
        )
        menu.addAction(
            create_action(
                menu, "The Paper's Ranges, Everywhere", self._controller.reset_all_matrices
            )
        )
        menu.addSection("Pin the paper's tuned numbers here")
        for published_genre, name in enumerate(list_published_genres()):
            menu.addAction(
                create_action(
                    menu,
                    escape_mnemonics(f"As for {name}"),
                    partial(self._pin_published_values, published_genre),
                )
            )
        return menu

    def show_step(self, step: str) -> None:
        self._step = step
        self.step_buttons[step].setChecked(True)
        self._refresh_matrices()

    def show_cell(self, matrix_cell: MatrixCell) -> None:
        key = matrix_cell.parameter
        self._populate_genres(key.genre or self.genre_combo.currentText())
        self.show_step(
            next(name for name, step in INFERENCE_STEPS.items() if key.part in step.matrices)
        )
        view = self.views[self._parts.index(key.part)]
        index = [cell.parameter for cell in view.matrix_model.cells].index(key)
        view.setCurrentIndex(
            view.matrix_model.index(*divmod(index, view.matrix_model.columnCount()))
        )
        view.setFocus()

    @property
    def _parts(self) -> list[str]:
        return sorted(INFERENCE_STEPS[self._step].matrices)

    @property
    def _selection(self) -> list[tuple[MatrixCell, CellSensitivity]]:
        return [item for view in self.views[: len(self._parts)] for item in view.selected_cells]

    @property
    def _selected_cells(self) -> list[MatrixCell]:
        return [cell for cell, _ in self._selection]

    def _populate_genres(self, requested: str) -> None:
        names, index = self._controller.genres, self.genre_combo.currentIndex()
        self.genre_combo.clear()
        self.genre_combo.addItems(names)
        fallback_index = min(max(index, 0), len(names) - 1)
        self.genre_combo.setCurrentIndex(
            names.index(requested) if requested in names else fallback_index
        )

    def _refresh_matrices(self) -> None:
        self._populate_genres(self.genre_combo.currentText() or self._controller.main_genre)
        controller, genre = self._controller, self.genre_combo.currentIndex()
        self._columns[1].setVisible(len(self._parts) > 1)
        for part, title, view in zip(self._parts, self._title_labels, self.views, strict=False):
            view.set_cells(*controller.get_matrix(part, genre))
            shared = "" if part in PER_GENRE_MATRICES else " (all genres)"
            title.setText(f"{part}: {MATRIX_TITLES[part]}{shared}")
        self.response_plot.show_step(controller, self._step, genre)
        if not self._selected_cells:
            self.views[0].setCurrentIndex(self.views[0].matrix_model.index(0, 0))
        self._show_selection()

    def _handle_selection_change(self, view: MatrixView, *_: object) -> None:
        if view.selected_cells:
            for other in self.views:
                if other is not view:
                    other.clearSelection()
        self._show_selection()

    def _show_selection(self) -> None:
        selection = self._selection
        has_pins = any(cell.pin is not None for cell, _ in selection)
        for control in (*self.strength_buttons.values(), self.slider):
            control.setEnabled(bool(selection))
        self.release_button.setEnabled(has_pins)
        self.use_as_range_button.setEnabled(has_pins)
        if len(selection) == 1:
            matrix_cell, sensitivity = selection[0]
            self.sentence_label.setText(f"{matrix_cell.sentence}.")
            self.explanation_label.setText(f"{matrix_cell.explanation} {sensitivity.value}")
            self.slider.blockSignals(True)
            self.slider.setValue(round(matrix_cell.value * 100))
            self.slider.blockSignals(False)
        else:
            self.sentence_label.setText(
                f"{len(selection)} cells" if selection else "Choose a cell."
            )
            self.explanation_label.setText("Type w, w-m, m, m-sh, sh or a number from 0 to 1.")
        self._show_pin_effect()

    def _show_pin_effect(self) -> None:
        texts = self._controller.describe_pins(self._selected_cells)
        self.warning_label.setStyleSheet(f"color: {theme.get_current_theme().warning}")
        for label, text in zip((self.effect_label, self.warning_label), texts, strict=True):
            label.setText(text)
            label.setVisible(bool(text))

    def _apply_typed_text(self, text: str) -> None:
        try:
            pin = parse_pin_value(text) if text.strip() else None
        except DaypartError as error:
            self._app_state.report_error(error)
            return
        if pin is None:
            self._release_selection()
        else:
            self._pin_selection(pin)

    def _pin_selection(self, pin: PinValue) -> None:
        self._controller.pin_cells(self._selected_cells, pin)

    def _release_selection(self) -> None:
        self._controller.release_cells(self._selected_cells)

    def _use_pins_as_ranges(self) -> None:
        self._controller.convert_pins_to_ranges(self._selected_cells)

    def _reset_displayed_matrices(self) -> None:
        self._controller.reset_matrices(self._parts, self.genre_combo.currentIndex())

    def _pin_published_values(self, published_genre: int) -> None:
        genre = self.genre_combo.currentIndex()
        self._controller.pin_published_values(self._parts, genre, published_genre)
