"""The Library tab. Each page starts its background query when it is first shown."""

from PySide6.QtWidgets import QTabWidget

from daypart.ui.library.acquisitions_page import AcquisitionsPage
from daypart.ui.library.audience_page import AudiencePage
from daypart.ui.library.growth_page import GrowthPage
from daypart.ui.library.search_page import SearchPage
from daypart.ui.state.app_state import AppState


class LibraryTab(QTabWidget):
    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self.search_page = SearchPage(app_state)
        self.acquisitions_page = AcquisitionsPage(app_state)
        self.audience_page = AudiencePage(app_state)
        self.growth_page = GrowthPage(app_state)
        self.addTab(self.search_page, "Find")
        self.addTab(self.acquisitions_page, "Acquisitions")
        self.addTab(self.audience_page, "Audience")
        self.addTab(self.growth_page, "Audience growth")
