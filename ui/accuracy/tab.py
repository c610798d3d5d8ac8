"""The Accuracy tab, with a page for each check of the projections."""

from PySide6.QtWidgets import QTabWidget, QVBoxLayout, QWidget

from daypart.ui.accuracy.backtest_page import BacktestPage
from daypart.ui.accuracy.changes_page import RealChangesPage
from daypart.ui.accuracy.estimates_page import EstimatesPage
from daypart.ui.accuracy.snapshots_page import SnapshotsPage
from daypart.ui.state.app_state import AppState


class AccuracyTab(QWidget):
    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self.backtest_page, self.snapshots_page = BacktestPage(app_state), SnapshotsPage(app_state)
        self.pages = QTabWidget()
        self.pages.addTab(self.backtest_page, "Backtest")
        self.pages.addTab(self.snapshots_page, "Saved Plans")
        self.estimates_page = EstimatesPage(app_state)
        self.pages.addTab(self.estimates_page, "Your Estimates")
        self.changes_page = RealChangesPage(app_state)
        self.pages.addTab(self.changes_page, "Real Changes")
        layout = QVBoxLayout(self)
        layout.setContentsMargins(6, 6, 6, 4)
        layout.addWidget(self.pages)
