"""The Ratings tab, whose pages are created on first use."""

from typing import cast

from daypart.ui.reports.competition_page import CompetitionPage
from daypart.ui.reports.opportunities_page import OpportunitiesPage
from daypart.ui.reports.overnights_page import OvernightsPage
from daypart.ui.reports.rankings_page import RankingsPage
from daypart.ui.reports.slot_page import SlotPage
from daypart.ui.reports.title_page import TitlePage
from daypart.ui.state.app_state import AppState
from daypart.ui.state.ratings_links import (
    DayLink,
    OpportunitiesLink,
    RatingsLink,
    SlotLink,
    TitleLink,
)
from daypart.ui.widgets.lazy_tabs import LazyTabWidget

PAGES = {
    "Overnights": OvernightsPage,
    "Title": TitlePage,
    "Slot": SlotPage,
    "Competition": CompetitionPage,
    "Rankings": RankingsPage,
    "Opportunities": OpportunitiesPage,
}


class RatingsTab(LazyTabWidget[AppState]):
    def __init__(self, app_state: AppState) -> None:
        super().__init__(app_state, PAGES)
        self.get_page("Overnights")

    def open_link(self, link: RatingsLink) -> None:
        """Set the page's subject before showing it, so that it is filled only once."""
        match link:
            case DayLink():
                cast(OvernightsPage, self.get_page(name := "Overnights")).open_link(link)
            case TitleLink():
                cast(TitlePage, self.get_page(name := "Title")).open_link(link)
            case SlotLink():
                cast(SlotPage, self.get_page(name := "Slot")).open_link(link)
            case OpportunitiesLink():
                name = "Opportunities"
        self.show_page(name)
