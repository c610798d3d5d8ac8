"""The status bar: the week's summary, status messages and the progress of running jobs."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar

from daypart.core.view_models.aired_text import format_aired_summary
from daypart.core.view_models.week_summary import format_week_summary
from daypart.ui.state.app_state import AppState
from daypart.ui.state.job_runner import JobHandle
from daypart.ui.state.topics import Topic
from daypart.ui.widgets.controls import create_button, create_label, escape_tooltip

_MESSAGE_TIMEOUT_MS = 12_000


class StatusBar(QStatusBar):
    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self._app_state = app_state
        self.summary, self.message, self.activity = (
            create_label(),
            create_label(muted=True),
            create_label(),
        )
        self.message.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        # Long texts must not widen the window.
        for label in (self.summary, self.activity):
            label.setMinimumWidth(1)
        self.progress_bar = QProgressBar(maximum=1000, textVisible=False)
        self.progress_bar.setFixedSize(140, 12)
        self.progress_bar.setAccessibleName("Progress")
        self.cancel_button = create_button("Cancel", self._cancel_latest_job)
        self.cancel_button.setFixedHeight(20)
        self.summary.setContentsMargins(6, 3, 12, 3)
        self.addWidget(self.summary)
        self.addWidget(self.message, 1)
        for widget in (self.activity, self.progress_bar, self.cancel_button):
            self.addPermanentWidget(widget)
        self._message_timer = QTimer(self, singleShot=True, interval=_MESSAGE_TIMEOUT_MS)
        self._message_timer.timeout.connect(self.message.clear)
        app_state.subscribe(self, {Topic.WEEK_FORECAST}, self._show_summary, is_deferred=True)
        app_state.status_posted.connect(self._show_message)
        app_state.jobs.changed.connect(self._show_jobs)
        self._show_jobs()

    def _show_summary(self) -> None:
        aired_week = self._app_state.aired_week
        self.summary.setText(
            format_aired_summary(aired_week)
            if aired_week.is_whole_week
            else format_week_summary(self._app_state.week_forecast)
        )

    def _show_message(self, text: str) -> None:
        self.message.setText(text)
        self.message.setToolTip(escape_tooltip(text))
        self._message_timer.start()

    def _get_latest_job(self) -> JobHandle | None:
        return next(reversed(self._app_state.jobs.listed_jobs), None)

    def _show_jobs(self) -> None:
        handle = self._get_latest_job()
        for widget in (self.activity, self.progress_bar, self.cancel_button):
            widget.setVisible(handle is not None)
        if handle:
            other_job_count = len(self._app_state.jobs.listed_jobs) - 1
            stage = "stopping" if handle.stop_requested else handle.progress.text
            text = f"{handle.label}: {stage}" if stage and stage != handle.label else handle.label
            self.activity.setText(
                text[:70] + (f" (+{other_job_count} more)" if other_job_count else "")
            )
            self.progress_bar.setValue(round(1000 * handle.progress.fraction))

    def _cancel_latest_job(self) -> None:
        if handle := self._get_latest_job():
            self._app_state.jobs.discard_job(handle.label)
            self._show_message(f"{handle.label} was cancelled.")
