"""The proposal panel: the planner's progress, then its changes, to accept singly or together."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import (
    QFrame,
    QGridLayout,
    QProgressBar,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from daypart.core.job import Progress
from daypart.core.text import format_count
from daypart.ui.planning.change_list import ChangeList
from daypart.ui.state.planning_controller import PlanningController
from daypart.ui.widgets.controls import create_button, create_label

_IDLE_TEXT = "Press Plan for a proposal. Nothing changes until you accept it."
_STALE_TEXT = "The project has changed since this was proposed, so it can no longer be accepted."
_KEPT_SERIES_TEXT = (
    "Plan keeps series and fixtures on the air. To replace a weak one, close this, select it in "
    "the grid and use one of its Alternatives."
)


class ProposalPanel(QWidget):
    def __init__(self, controller: PlanningController) -> None:
        super().__init__()
        self._controller = controller
        self.summary_label = create_label(_IDLE_TEXT, wrap=True, bold=True)
        self.optimality_label = create_label(wrap=True, muted=True)
        self.progress_bar = QProgressBar(maximum=100, textVisible=False)
        self.change_list = ChangeList()
        self.notes_label = create_label(wrap=True, scale=0.92)
        self.notes_label.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.notes_label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._notes_area = QScrollArea(widgetResizable=True)
        self._notes_area.setFrameShape(QFrame.Shape.NoFrame)
        self._notes_area.setWidget(self.notes_label)
        self.stop_button = create_button("Stop", controller.stop_planning)
        self.accept_checked_button = create_button(
            "&Accept ticked", self._accept_checked, "check-all"
        )
        self.accept_current_button = create_button("Accept this one", self._accept_current)
        self.replan_button = create_button("Plan again", controller.repeat_planning)
        self.discard_button = create_button("Discard", controller.discard_proposal)
        self.reruns_button = create_button("Allow reruns", controller.plan_with_reruns)
        self.reruns_button.setToolTip(
            "Let the titles in your ratings air again, except news and events, and plan again."
        )

        buttons = QGridLayout()
        for index, action_button in enumerate(
            (
                self.accept_checked_button,
                self.accept_current_button,
                self.replan_button,
                self.discard_button,
            )
        ):
            buttons.addWidget(action_button, *divmod(index, 2))
        layout = QVBoxLayout(self)
        for widget in (
            self.summary_label,
            self.optimality_label,
            self.progress_bar,
            self.stop_button,
        ):
            layout.addWidget(widget)
        layout.addWidget(self.change_list, 5)
        layout.addWidget(self._notes_area, 1)
        layout.addWidget(self.reruns_button)
        layout.addLayout(buttons)
        self.setMinimumWidth(19 * self.fontMetrics().height())

        self.change_list.itemChanged.connect(self._on_check_toggled)
        self.change_list.currentRowChanged.connect(self._on_current_row_changed)
        controller.changed.connect(self._update_view)
        controller.progressed.connect(self._show_progress)
        self._update_view()

    def showEvent(self, event: QShowEvent) -> None:
        self._controller.set_review_visible(True)
        super().showEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        self._controller.set_review_visible(False)
        super().hideEvent(event)

    def _show_progress(self, progress: Progress) -> None:
        self.progress_bar.setValue(round(100 * progress.fraction))
        self.optimality_label.setText(progress.text)

    def _update_view(self) -> None:
        controller = self._controller
        review, accepted, is_busy = (
            controller.review,
            controller.accepted_indices,
            controller.is_busy,
        )
        self.optimality_label.clear()
        if is_busy:
            is_waiting = controller.is_waiting_for_tuning
            self.summary_label.setText(
                "Waiting for tuning to finish…" if is_waiting else "Planning…"
            )
            self.progress_bar.setValue(0)
        elif review is None:
            self.summary_label.setText(_IDLE_TEXT)
        elif accepted is None:
            self.summary_label.setText(_STALE_TEXT)
        else:
            proposal = review.proposal
            prefix = f"{len(accepted)} of {len(proposal.changes)} accepted. " if accepted else ""
            self.summary_label.setText(proposal.summary)
            self.optimality_label.setText(prefix + proposal.optimality_text)
            self.change_list.set_proposal(proposal, accepted, controller.unchecked_indices)
        if review is None:
            self.change_list.clear()
        notes = review.proposal.notes if review else ()
        has_changes = self.change_list.count() > 0
        if review and review.proposal.week_count == 1 and not (has_changes or is_busy):
            notes = (*notes, _KEPT_SERIES_TEXT)
        self.discard_button.setText("Discard" if has_changes and not accepted else "Close")
        self.notes_label.setText("\n\n".join(notes))
        self._notes_area.setVisible(bool(notes) or not has_changes)
        self.progress_bar.setVisible(is_busy)
        self.stop_button.setVisible(is_busy)
        self.change_list.setEnabled(accepted is not None)
        for widget in (self.change_list, self.accept_checked_button, self.accept_current_button):
            widget.setVisible(has_changes)
        for button in (self.replan_button, self.discard_button):
            button.setVisible(review is not None)
        rerun_count = controller.count_offered_reruns()
        self.reruns_button.setText(f"Allow reruns of {format_count(rerun_count, 'title')}")
        self.reruns_button.setVisible(rerun_count > 0)
        self._update_buttons()

    def _update_buttons(self) -> None:
        self.accept_checked_button.setEnabled(bool(self._controller.checked_indices))
        self.accept_current_button.setEnabled(
            self._controller.accepted_indices is not None
            and self.change_list.current_change_index is not None
        )

    def _on_check_toggled(self) -> None:
        self._controller.set_unchecked_indices(self.change_list.unchecked_indices)
        self._update_buttons()

    def _on_current_row_changed(self) -> None:
        if (change_index := self.change_list.current_change_index) is not None:
            self._controller.navigate_to_change(change_index)
        self._update_buttons()

    def _accept_checked(self) -> None:
        self._controller.accept_changes(self._controller.checked_indices)

    def _accept_current(self) -> None:
        if (change_index := self.change_list.current_change_index) is not None:
            row = self.change_list.currentRow()
            self._controller.accept_changes({change_index})
            self.change_list.setCurrentRow(min(row, self.change_list.count() - 1))
