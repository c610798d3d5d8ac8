"""The actions that change the grid's display settings."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from daypart.core.history.competitors import list_competitors
from daypart.core.schedule.channel import STEP_CHOICES
from daypart.ui.grid.view import GridView
from daypart.ui.grid.view_settings import COMPETITORS_VIEW, TIMETABLE_VIEW, WEEK_VIEW
from daypart.ui.widgets.controls import create_action, create_separator, escape_mnemonics


class GridViewActions(QObject):
    def __init__(self, view: GridView, tab: QWidget) -> None:
        super().__init__(view)
        self.view, self.settings, self._tab = view, view.settings, tab
        view_labels = {
            WEEK_VIEW: "Seven Days",
            TIMETABLE_VIEW: "Weekday | Weekend",
            COMPETITORS_VIEW: "Competitors",
        }
        self.view_mode_actions = self._create_choice_actions(self, "view", view_labels.items())
        for number, qt_action in enumerate(self.view_mode_actions, 1):
            qt_action.setShortcut(f"Ctrl+{number}")
            qt_action.setToolTip(f"{qt_action.text()} (Ctrl+{number})")
        self.zoom_actions = [
            create_action(
                tab,
                "Zoom In",
                partial(self.settings.step_zoom, 1),
                QKeySequence.StandardKey.ZoomIn,
                "magnify-plus-outline",
            ),
            create_action(
                tab,
                "Zoom Out",
                partial(self.settings.step_zoom, -1),
                QKeySequence.StandardKey.ZoomOut,
                "magnify-minus-outline",
            ),
            create_action(
                tab, "Fit the Whole Day", self._zoom_to_fit_day, "Ctrl+0", "arrow-expand-vertical"
            ),
        ]
        self.zoom_actions[0].setShortcuts(
            [*QKeySequence.keyBindings(QKeySequence.StandardKey.ZoomIn), QKeySequence("Ctrl+=")]
        )
        step_choices = [
            (0, "The Channel's Own"),
            *((step, f"{step} Minutes") for step in STEP_CHOICES),
        ]
        self.step_menu = self._create_choice_menu("Step", "step", lambda: step_choices)
        colour_choices = [(False, "By Genre"), (True, "By Rating")]
        self.colour_menu = self._create_choice_menu("Colour", "by_rating", lambda: colour_choices)
        overlap_choices = [("ask", "Ask"), ("replace", "Replace"), ("push", "Push")]
        self.overlap_menu = self._create_choice_menu(
            "On Overlap", "overlap", lambda: overlap_choices
        )
        self.competitor_menu = self._create_choice_menu(
            "Competitor Beside Each Day", "competitor", self._list_competitor_choices
        )
        menus = (self.step_menu, self.colour_menu, self.competitor_menu, self.overlap_menu)
        self.actions = [
            *self.view_mode_actions,
            create_separator(self),
            *self.zoom_actions,
            create_separator(self),
        ]
        self.actions += [menu.menuAction() for menu in menus]
        tab.addActions(self.zoom_actions)

    def _zoom_to_fit_day(self) -> None:
        self.settings.update_settings(zoom=max(self.view.grid_geometry.body_rect.height() // 24, 8))

    def _list_competitor_choices(self) -> list[tuple[object, str]]:
        names = list_competitors(self.view.app_state.project.dataset)
        return [("", "None"), *((name, escape_mnemonics(name)) for name in names)]

    def _create_choice_actions(
        self, parent: QObject, setting_name: str, choices: Iterable[tuple[object, str]]
    ) -> list[QAction]:
        group = QActionGroup(parent)
        for value, text in choices:
            qt_action = group.addAction(text)
            qt_action.setCheckable(True)
            qt_action.setChecked(value == getattr(self.settings.current, setting_name))
            qt_action.triggered.connect(partial(self._set_setting, setting_name, value))
        return group.actions()

    def _set_setting(self, setting_name: str, value: object) -> None:
        self.settings.update_settings(**{setting_name: value})

    def _create_choice_menu(
        self, title: str, setting_name: str, get_choices: Callable[[], Iterable[tuple[object, str]]]
    ) -> QMenu:
        menu = QMenu(title, self._tab)

        def populate_menu() -> None:
            for old_group in menu.findChildren(QActionGroup):
                old_group.deleteLater()
            menu.clear()
            menu.addActions(self._create_choice_actions(menu, setting_name, get_choices()))

        menu.aboutToShow.connect(populate_menu)
        return menu
