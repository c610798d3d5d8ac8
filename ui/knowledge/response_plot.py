"""A plot of one inference step's output over the day, with and without the pins."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSizePolicy, QWidget

from daypart.core.fuzzy.editing.sensitivity import compute_daily_response
from daypart.core.fuzzy.rules.rule_base import (
    DEMAND,
    INFERENCE_STEPS,
    LAST_SCORE,
    RATING,
    RESTORED,
    RULE_INPUTS,
)
from daypart.core.schedule.clock import format_clock_time
from daypart.ui.knowledge.controller import UNTUNED_MESSAGE, KnowledgeBaseController
from daypart.ui.widgets import theme
from daypart.ui.widgets.controls import create_label, create_spin_box
from daypart.ui.widgets.layouts import create_hbox, create_vbox, set_content_widget
from daypart.ui.widgets.plot import ThemedPlot


class ResponsePlot(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._inputs: tuple[KnowledgeBaseController, str, int] | None = None
        self.heading, self.note = create_label(bold=True), create_label(muted=True)
        self._score_label = create_label()
        self.score_input = create_spin_box(0, 10, 5, "", self._draw_curves)
        self._score_label.setBuddy(self.score_input)
        self.plot = ThemedPlot("The variable through the day")
        self.legend = self.plot.addLegend(offset=(4, 1), colCount=2, verSpacing=-6)
        self._score_row = create_hbox(self._score_label, self.score_input)
        self.note.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        header = create_hbox(self.heading, None, self._score_row)
        set_content_widget(self, create_vbox(header, self.plot, self.note, stretch=self.plot), 0)

    def show_step(self, controller: KnowledgeBaseController, step: str, genre: int) -> None:
        self._inputs = controller, step, genre
        uses_last_score = LAST_SCORE in RULE_INPUTS[step]
        self._score_row.setVisible(uses_last_score or step in (RESTORED, RATING))
        self._score_label.setText("after a &score of" if uses_last_score else "at a &score of")
        self.heading.setText(step)
        self._draw_curves()

    def _draw_curves(self) -> None:
        self.plot.clear()
        if self._inputs is None or not self._inputs[0].is_tuned:
            self.note.setText(UNTUNED_MESSAGE)
            return
        controller, step, genre = self._inputs
        knowledge_base, colours = controller.knowledge_base, theme.get_current_theme()
        tuned, edited = (
            compute_daily_response(
                knowledge_base,
                model,
                INFERENCE_STEPS[step].quantity,
                genre,
                self.score_input.value(),
            )
            for model in (
                knowledge_base.get_parameters(),
                knowledge_base.get_parameters(controller.expert_settings),
            )
        )
        self.legend.setLabelTextColor(colours.text)
        has_pin_effect = False
        for hue, (day_type, values) in enumerate(edited.values_by_day_type.items()):
            if not np.allclose(values, tuned.values_by_day_type[day_type]):
                has_pin_effect = True
                dotted_pen = pg.mkPen(
                    theme.get_hue_colour(hue), width=1.5, style=Qt.PenStyle.DotLine
                )
                self.plot.plot(tuned.hours, tuned.values_by_day_type[day_type], pen=dotted_pen)
            self.plot.plot(
                edited.hours,
                values,
                pen=pg.mkPen(theme.get_hue_colour(hue), width=3.5 - 2 * hue),
                name=day_type,
            )
        all_values = np.array(
            [*tuned.values_by_day_type.values(), *edited.values_by_day_type.values()]
        )
        low, high = (0, 10) if step == DEMAND else (all_values.min(), all_values.max())
        y_range = max(high - low, 0.1 * abs(high), 0.01 * knowledge_base.unit)
        self.plot.setYRange(low - 0.03 * y_range, low + 1.2 * y_range, padding=0)
        ticks = [(hour, format_clock_time(hour * 60)) for hour in range(0, 49, 4)]
        self.plot.getAxis("bottom").setTicks([ticks])
        is_measured = knowledge_base.is_fitted(INFERENCE_STEPS[step].matrices[0])
        notes = (
            "An expert estimate: never measured." * (not is_measured),
            "Dotted: as tuned." * has_pin_effect,
        )
        self.note.setText(" ".join(filter(None, notes)))
