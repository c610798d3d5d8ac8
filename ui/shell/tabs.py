"""The main window's tabs. Each module but the grid's is imported when its tab is first opened."""

__lazy_modules__ = [
    "daypart.ui.season.tab",
    "daypart.ui.reports.tab",
    "daypart.ui.catalogue.tab",
    "daypart.ui.knowledge.tab",
    "daypart.ui.accuracy.tab",
    "daypart.ui.library.tab",
    "daypart.ui.importing.data_tab",
]

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from daypart.ui.accuracy.tab import AccuracyTab
from daypart.ui.catalogue.tab import CatalogueTab
from daypart.ui.importing.data_tab import DataTab
from daypart.ui.knowledge.tab import KnowledgeTab
from daypart.ui.library.tab import LibraryTab
from daypart.ui.reports.tab import RatingsTab
from daypart.ui.season.tab import SeasonTab
from daypart.ui.shell.grid_tab import GridTab
from daypart.ui.state.app_state import AppState

# Referring to a class triggers its import, so the lambdas defer the reference.
TABS: dict[str, Callable[[AppState], QWidget]] = {
    "Grid": GridTab,
    "Season": lambda app_state: SeasonTab(app_state),
    "Ratings": lambda app_state: RatingsTab(app_state),
    "Catalogue": lambda app_state: CatalogueTab(app_state),
    "Knowledge": lambda app_state: KnowledgeTab(app_state),
    "Accuracy": lambda app_state: AccuracyTab(app_state),
    "Library": lambda app_state: LibraryTab(app_state),
    "Data": lambda app_state: DataTab(app_state),
}
