"""The Knowledge tab."""

__lazy_modules__ = [
    "daypart.ui.knowledge.membership_page",
    "daypart.ui.knowledge.genres_page",
    "daypart.ui.knowledge.tuning_page",
    "daypart.ui.knowledge.rules_page",
    "daypart.ui.knowledge.demand_balance_page",
]

from collections.abc import Callable
from typing import cast

from PySide6.QtWidgets import QWidget

from daypart.core.fuzzy.editing.matrix_cells import MatrixCell
from daypart.ui.charts.panel import ChartsPanel
from daypart.ui.knowledge.demand_balance_page import DemandBalancePage
from daypart.ui.knowledge.genres_page import GenresPage
from daypart.ui.knowledge.matrices_page import MatricesPage
from daypart.ui.knowledge.membership_page import MembershipPage
from daypart.ui.knowledge.rules_page import CompositeRulesPage
from daypart.ui.knowledge.tuning_page import TuningPage
from daypart.ui.state.app_state import AppState
from daypart.ui.widgets.layouts import create_splitter, set_content_widget
from daypart.ui.widgets.lazy_tabs import LazyTabWidget

_CHARTED_PAGE_COUNT = 2
"""The number of leading pages that show the charts: their edits change the forecast at once."""


class KnowledgeTab(QWidget):
    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        # Referring to a class triggers its import, so the lambdas defer the reference.
        factories: dict[str, Callable[[AppState], QWidget]] = {
            "Matrices": MatricesPage,
            "Membership curves": lambda app_state: MembershipPage(app_state),
            "Genres and times": lambda app_state: GenresPage(app_state),
            "Tuning": lambda app_state: TuningPage(app_state, self.show_cell),
            "Composite rules": lambda app_state: CompositeRulesPage(app_state),
            "Balance demand": lambda app_state: DemandBalancePage(app_state),
        }
        self.pages, self.charts = LazyTabWidget(app_state, factories), ChartsPanel(app_state)
        self.matrices_page = cast(MatricesPage, self.pages.get_page("Matrices"))
        set_content_widget(self, create_splitter({self.pages: 8, self.charts: 3}, vertical=True), 0)
        self.pages.currentChanged.connect(
            lambda index: self.charts.setVisible(index < _CHARTED_PAGE_COUNT)
        )

    def show_cell(self, matrix_cell: MatrixCell) -> None:
        self.pages.show_page("Matrices")
        self.matrices_page.show_cell(matrix_cell)
