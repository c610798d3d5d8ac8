"""The Membership curves page: edit each curve's centre and width by dragging or typing."""

from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QWidget

from daypart.core.errors import DaypartError
from daypart.core.fuzzy.editing.membership_functions import (
    VARIABLE_LABELS,
    CurveParameter,
    FuzzyTerm,
    LinguisticVariable,
    build_linguistic_variable,
    format_curve_value,
)
from daypart.core.fuzzy.parameter_layout import compute_membership
from daypart.ui.knowledge.controller import KNOWLEDGE_BASE_TOPICS, KnowledgeBaseController
from daypart.ui.state.app_state import AppState
from daypart.ui.widgets import theme
from daypart.ui.widgets.controls import create_button, create_label
from daypart.ui.widgets.layouts import create_hbox, create_splitter, create_vbox, set_content_widget
from daypart.ui.widgets.plot import ThemedPlot
from daypart.ui.widgets.segmented_control import create_segmented_control
from daypart.ui.widgets.table import SingleSelectionTable, TableColumn

_INPUT_HINT = (
    "Drag a peak to move its curve, or a shoulder to widen it. "
    "That pins it until you release it. Dotted: as tuned."
)
_OUTPUT_HINT = "Drag a peak to move what the term stands for. An output's widths play no part."


class MembershipCurve:
    """One term's curve and its handles."""

    def __init__(
        self,
        plot: ThemedPlot,
        controller: KnowledgeBaseController,
        variable: LinguisticVariable,
        term: FuzzyTerm,
        hue: int,
    ) -> None:
        self._plot, self._controller, self._term = plot, controller, term
        self._x_values = np.linspace(variable.low, variable.high, 300)
        colour, centre, width = theme.get_hue_colour(hue), term.centre, term.width
        if term.is_pinned:
            dotted_pen = pg.mkPen(colour, width=1.5, style=Qt.PenStyle.DotLine)
            plot.plot(
                self._x_values,
                compute_membership(self._x_values, centre.tuned, width.tuned),
                pen=dotted_pen,
            )
        self._curve = plot.plot(pen=pg.mkPen(colour, width=2))
        self._label = pg.TextItem(
            term.name, theme.get_current_theme().text, anchor=(0.5, 1.2 + 0.7 * (hue % 2))
        )
        plot.addItem(self._label)
        # The shoulder is half a width from the peak, to its right where there is room.
        self._shoulder_offset = 0.5 if centre.value + width.value / 2 < variable.high else -0.5
        self.peak_handle, self.shoulder_handle = (
            pg.TargetItem(
                size=13, symbol=symbol, pen=colour, brush=colour, hoverBrush=colour.darker()
            )
            for symbol in ("o", "d")
        )
        for handle, parameter in ((self.peak_handle, centre), (self.shoulder_handle, width)):
            plot.addItem(handle)
            handle.setVisible(not parameter.is_fixed)
            handle.setCursor(Qt.CursorShape.SizeHorCursor)
            handle.sigPositionChanged.connect(self._follow_handle)
            handle.sigPositionChangeFinished.connect(self._commit_drag)
        self._draw_curve(centre.value, width.value)

    def _draw_curve(self, centre: float, width: float) -> None:
        self._centre, self._width = centre, width
        self._curve.setData(self._x_values, compute_membership(self._x_values, centre, width))
        self._label.setPos(centre, 1)
        for handle, x, y in (
            (self.peak_handle, centre, 1),
            (self.shoulder_handle, centre + self._shoulder_offset * width, 0.8),
        ):
            handle.blockSignals(True)
            handle.setPos(x, y)
            handle.blockSignals(False)

    def _follow_handle(self, handle: pg.TargetItem) -> None:
        x, term = handle.pos().x(), self._term
        if handle is self.peak_handle:
            self._draw_curve(term.centre.clip_value(x), self._width)
        else:
            self._draw_curve(
                self._centre, term.width.clip_value((x - self._centre) / self._shoulder_offset)
            )

    def _commit_drag(self, handle: pg.TargetItem) -> None:
        term = self._term
        arguments = (
            (term.centre, self._centre) if handle is self.peak_handle else (term.width, self._width)
        )
        # Defer the edit: it rebuilds the plot, which would delete the handle during its own event.
        QTimer.singleShot(0, self._plot, partial(self._controller.pin_curve, term, *arguments))


class MembershipPage(QWidget):
    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self._app_state, self._controller = app_state, KnowledgeBaseController(app_state)
        self._part = next(iter(VARIABLE_LABELS))
        self.variable_buttons = create_segmented_control(
            self, VARIABLE_LABELS.values(), self._show_variable
        )
        self.plot = ThemedPlot("Membership curves", left="Membership")
        self.curves: list[MembershipCurve] = []
        self.table = SingleSelectionTable("Terms", lambda term: term.name, self._update_buttons)
        self.release_button = create_button("Re&lease", self._release_term, "pin-off-outline")
        self.release_all_button = create_button(
            "Release &All Curves", self._controller.release_all_curves
        )
        self.note = create_label(muted=True, wrap=True)
        toolbar = create_hbox(
            *self.variable_buttons.values(), None, self.release_button, self.release_all_button
        )
        splitter = create_splitter(
            {create_vbox(self.plot, self.note, stretch=self.plot): 2, self.table: 1}
        )
        set_content_widget(self, create_vbox(toolbar, splitter, stretch=splitter), 8)
        app_state.subscribe(self, KNOWLEDGE_BASE_TOPICS, self._refresh_curves)

    def _show_variable(self, name: str) -> None:
        self._part = next(part for part in VARIABLE_LABELS if VARIABLE_LABELS[part] == name)
        self._refresh_curves()

    def _refresh_curves(self) -> None:
        variable = build_linguistic_variable(
            self._controller.knowledge_base, self._controller.expert_settings, self._part
        )
        self.plot.clear()
        self.curves = [
            MembershipCurve(self.plot, self._controller, variable, term, hue)
            for hue, term in enumerate(variable.terms)
        ]
        self.plot.setXRange(variable.low, variable.high, padding=0.04)
        self.plot.setYRange(0, 1.2, padding=0)
        self.plot.getAxis("bottom").setTicks([list(variable.ticks)] if variable.ticks else None)
        self.note.setText(_OUTPUT_HINT if variable.terms[0].width.is_fixed else _INPUT_HINT)
        columns = [
            TableColumn("Term", lambda term: term.name, stretch=True),
            TableColumn(
                "Peak",
                lambda term: term.centre.value,
                variable.format_centre,
                on_edit=lambda term, text: self._pin_typed_value(term, term.centre, text),
            ),
            TableColumn(
                "Width",
                lambda term: term.width.value,
                format_curve_value,
                on_edit=lambda term, text: self._pin_typed_value(term, term.width, text),
            ),
            TableColumn("Pinned", _format_pinned_parameters, stretch=True),
        ]
        if variable.terms[0].width.is_fixed:
            del columns[2]
        self.table.set_rows(variable.terms, columns)
        self.release_all_button.setEnabled(self._controller.has_curve_pins)

    def _update_buttons(self) -> None:
        term: FuzzyTerm | None = self.table.current_row
        self.release_button.setEnabled(term is not None and term.is_pinned)

    def _pin_typed_value(self, term: FuzzyTerm, parameter: CurveParameter, text: str) -> None:
        try:
            value = parameter.parse_value(text)
        except DaypartError as error:
            self._app_state.report_error(error)
        else:
            self._controller.pin_curve(term, parameter, value)

    def _release_term(self) -> None:
        self._controller.release_curve(self.table.current_row)


def _format_pinned_parameters(term: FuzzyTerm) -> str:
    return " and ".join(
        filter(None, ("peak" * term.centre.is_pinned, "width" * term.width.is_pinned))
    )
