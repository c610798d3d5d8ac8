"""The Channel Settings dialog. Its initial values are inferred from the ratings history."""

from dataclasses import replace
from functools import partial
from zoneinfo import available_timezones

from PySide6.QtCore import QTime
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QSpinBox,
    QTimeEdit,
    QWidget,
)

from daypart.core.project.channel_edits import apply_channel_settings, can_rename_channel
from daypart.core.schedule.channel import STEP_CHOICES
from daypart.core.schedule.clock import DAY_NAMES, BroadcastClock
from daypart.ui.state.app_state import AppState
from daypart.ui.widgets.controls import create_button_box, create_label


class ChannelDialog(QDialog):
    def __init__(self, app_state: AppState, parent: QWidget) -> None:
        super().__init__(parent)
        self._app_state = app_state
        channel, clock = app_state.project.channel, app_state.project.channel.clock
        self.setWindowTitle("Channel Settings")
        self.name = QLineEdit(channel.name)
        self.name.setEnabled(can_rename_channel(app_state.project))
        self.zone = _create_option_box(
            {z: z for z in sorted({*available_timezones(), clock.zone})}, clock.zone
        )
        self.day_start = QTimeEdit(QTime(*divmod(clock.day_start, 60)))
        self.day_start.setDisplayFormat("HH:mm")
        self.day_start.setMaximumTime(QTime(12, 0))
        self.week_start = _create_option_box(
            {name: n for n, name in enumerate(DAY_NAMES)}, clock.week_start
        )
        self.weekend = [QCheckBox(name[:3]) for name in DAY_NAMES]
        weekend_layout = QHBoxLayout()
        for weekday, box in enumerate(self.weekend):
            box.setChecked(weekday in clock.weekend)
            weekend_layout.addWidget(box)
        self.step = _create_option_box({f"{n} minutes": n for n in STEP_CHOICES}, channel.step)
        self.unit = QLineEdit(channel.unit, placeholderText="%, share, thousand viewers…")
        self.decimals = QSpinBox(maximum=6, value=channel.decimals)

        form = QFormLayout(self)
        form.addRow(create_label("Daypart read these from the history. Correct any.", muted=True))
        form.addRow("&Name", self.name)
        form.addRow("Time &zone", self.zone)
        form.addRow("&Day starts at", self.day_start)
        form.addRow("&Week starts on", self.week_start)
        form.addRow("Weekend", weekend_layout)
        form.addRow("Programmes &start every", self.step)
        form.addRow("Ratings are &in", self.unit)
        form.addRow("D&ecimals", self.decimals)
        form.addRow(create_button_box(self))
        self.accepted.connect(self._apply_settings)

    def _apply_settings(self) -> None:
        project = self._app_state.project
        clock = BroadcastClock(
            self.zone.currentData(),
            self.day_start.time().msecsSinceStartOfDay() // 60_000,
            self.week_start.currentData(),
            frozenset(weekday for weekday, box in enumerate(self.weekend) if box.isChecked()),
        )
        change_settings = partial(
            replace,
            name=self.name.text().strip() or project.channel.name,
            clock=clock,
            step=self.step.currentData(),
            unit=self.unit.text().strip(),
            decimals=self.decimals.value(),
        )
        self._app_state.background_edits.submit_channel_edit(
            "Change Channel Settings",
            lambda current: apply_channel_settings(current, change_settings(current.channel)),
        )


def _create_option_box(
    options: dict[str, str] | dict[str, int], selected_value: object
) -> QComboBox:
    box = QComboBox()
    for text, value in options.items():
        box.addItem(text, value)
    box.setCurrentIndex(max(box.findData(selected_value), 0))
    return box


def open_channel_dialog(app_state: AppState, parent: QWidget) -> None:
    dialog = ChannelDialog(app_state, parent)
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()
