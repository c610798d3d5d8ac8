"""The pane under the Catalogue tab's table: one title's licences, seasons and airings."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QModelIndex, QTimer
from PySide6.QtWidgets import QHBoxLayout, QStackedWidget, QTabWidget

from daypart.core.errors import DaypartError
from daypart.core.project.catalogue_edits import remove_season, set_season
from daypart.core.project.project import Project
from daypart.core.schedule.catalogue import Season
from daypart.core.schedule.seasons import MAX_SEASON
from daypart.core.view_models.title_details import AiringRow, TitleDetails, TitleSeasonRow
from daypart.core.view_models.title_fields import MAX_EPISODES, TITLE_FIELDS
from daypart.ui.catalogue.licence_dialogs import open_add_licence_dialog
from daypart.ui.catalogue.licence_table import LicenceTable
from daypart.ui.catalogue.rights_menus import RightsMenus
from daypart.ui.state.app_state import AppState
from daypart.ui.widgets import theme
from daypart.ui.widgets.controls import EmptyState, create_button, create_label, escape_tooltip
from daypart.ui.widgets.form_dialog import FormDialog
from daypart.ui.widgets.layouts import create_hbox, create_splitter, create_vbox
from daypart.ui.widgets.table import SortableTable, TableColumn


class TitleDetailsPane(QStackedWidget):
    def __init__(self, app_state: AppState, rights_menus: RightsMenus) -> None:
        super().__init__()
        self._app_state, self._name = app_state, ""
        self.rights_label = create_label(wrap=True)
        self._name_label = create_label(bold=True, scale=1.1)
        self._name_label.setMaximumWidth(400)
        self.release_button = create_button("Release Hold", rights_menus.release_selected_holds)
        self.reruns_button = create_button("Allow Reruns", rights_menus.allow_selected_reruns)
        self.release_button.setToolTip("Confirm that the licence's terms are right as shown")
        self.licence_table = LicenceTable(self._commit_edit)
        self.add_licence_button = create_button("Add Licence…", self._open_licence_dialog, "plus")
        self.remove_licence_button = create_button(
            "Remove Licence", self.licence_table.remove_selected_licence
        )
        self.add_season_button = create_button("Add Season…", self._open_season_dialog, "plus")
        self.remove_season_button = create_button("Remove Season", self._remove_selected_season)
        self.season_table = SortableTable("Seasons", self._build_season_columns())
        self.airing_table = SortableTable("Airings, past and planned")
        self.airing_table.setToolTip("Double-click an airing to see it in the grid")
        self.airing_table.activated.connect(self._navigate_to_airing)
        self.pages, self._airing_pages = QTabWidget(), QTabWidget()
        for table, buttons in (
            (self.licence_table, (self.add_licence_button, self.remove_licence_button)),
            (self.season_table, (self.add_season_button, self.remove_season_button)),
        ):
            table.setSelectionMode(table.SelectionMode.SingleSelection)
            table.setTabKeyNavigation(False)
            table.selectionModel().selectionChanged.connect(self._update_remove_buttons)
            self.pages.addTab(create_vbox(table, create_hbox(*buttons, None), stretch=table), "")
        self._airing_pages.addTab(self.airing_table, "")
        heading = create_hbox(
            self._name_label, self.rights_label, self.release_button, self.reruns_button
        )
        if isinstance(layout := heading.layout(), QHBoxLayout):
            layout.setSpacing(12)
            layout.setStretchFactor(self.rights_label, 1)
        tables = create_splitter({self.pages: 3, self._airing_pages: 2})
        self._content = create_vbox(heading, tables, stretch=tables)
        self._placeholder = EmptyState(
            "", "Select one title for its licences, seasons and airings."
        )
        self.addWidget(self._placeholder)
        self.addWidget(self._content)

    def show_title(self, name: str) -> None:
        """Display the title `name`, or the placeholder if it is empty."""
        project, is_same_title = self._app_state.project, name == self._name
        self._name = name
        if name not in project.catalogue:
            self.setCurrentWidget(self._placeholder)
            return
        self.setCurrentWidget(self._content)
        details = TitleDetails(project, project.catalogue[name])
        self._name_label.setText(name)
        self._name_label.setToolTip(escape_tooltip(name))
        self.rights_label.setText(details.format_rights())
        colours = theme.get_current_theme()
        colour = colours.warning if details.title.hold else colours.muted
        self.rights_label.setStyleSheet(f"color: {colour}")
        self.release_button.setVisible(bool(details.title.hold))
        self.reruns_button.setVisible(
            details.title.source == "history" and not details.title.is_licensed
        )
        self._show_page(0, "Licences", self.licence_table, details.list_licences(), is_same_title)
        self._show_page(1, "Seasons", self.season_table, details.list_seasons(), is_same_title)
        self._update_remove_buttons()
        self._show_airings(details.list_airings())

    def _show_page(
        self,
        index: int,
        heading: str,
        table: SortableTable,
        rows: Sequence[object],
        keep_cell: bool,
    ) -> None:
        row, column = table.currentIndex().row(), table.currentIndex().column()
        table.set_rows(rows)
        table.resizeColumnsToContents()
        if keep_cell:
            table.setCurrentIndex(table.row_model.index(row, column))
        self.pages.setTabText(index, f"{heading} ({len(rows)})")

    def _show_airings(self, rows: list[AiringRow]) -> None:
        project, table = self._app_state.project, self.airing_table
        columns: list[TableColumn[AiringRow]] = [
            TableColumn("Day", lambda row: row.transmission.day, "{:%a %Y-%m-%d}".format),
            TableColumn("Start", lambda row: f"{row.transmission.start:%H:%M}"),
            TableColumn("Channel", lambda row: row.transmission.channel),
            TableColumn("Season", lambda row: row.transmission.season),
            TableColumn("Episode", lambda row: row.transmission.episode),
            TableColumn("Rating", lambda row: row.rating, project.channel.format_rating),
        ]
        columns = [
            column
            for column in columns
            if any(column.get_value(row) is not None for row in rows)
            and (column.heading != "Channel" or project.other_channels)
        ]
        table.set_rows(rows, [*columns, TableColumn("Status", _format_airing_status, stretch=True)])
        aired_count = sum(not row.transmission.is_planned for row in rows)
        self._airing_pages.setTabText(
            0, f"Airings ({aired_count:,} past, {len(rows) - aired_count:,} planned)"
        )
        first_visible = table.row_model.index(min(aired_count, len(rows) - 1), 0)
        table.scrollTo(first_visible, table.ScrollHint.PositionAtCenter)

    def _build_season_columns(self) -> list[TableColumn[TitleSeasonRow]]:
        return [
            TableColumn("Season", lambda row: row.number, lambda n: str(n or "Specials")),
            TableColumn("Episodes", lambda row: row.episode_count, on_edit=self._set_season_length),
            TableColumn("Episodes aired", lambda row: row.aired_count),
            TableColumn("Episodes planned", lambda row: row.planned_count),
            TableColumn("Licences", lambda row: row.licence_count),
        ]

    def _update_remove_buttons(self) -> None:
        self.remove_season_button.setEnabled(
            any(row.is_in_catalogue for row in self.season_table.get_selected_rows())
        )
        self.remove_licence_button.setEnabled(bool(self.licence_table.get_selected_rows()))

    def _commit_edit(self, undo_label: str, edit: Callable[[Project], Project]) -> None:
        def apply_edit() -> None:
            try:
                self._app_state.apply_edit(undo_label, edit(self._app_state.project))
            except DaypartError as error:
                self._app_state.report_error(error)

        # The edit rebuilds the tables, which must wait until a cell's editor has closed.
        QTimer.singleShot(0, self, apply_edit)

    def _open_licence_dialog(self) -> None:
        title = self._app_state.project.catalogue[self._name]
        open_add_licence_dialog(self._app_state, self, [title])

    def _set_season_length(self, row: TitleSeasonRow, text: str) -> None:
        name, parse_text = self._name, TITLE_FIELDS["episodes"].parse_text
        self._commit_edit(
            f"Set the length of {name}",
            lambda project: set_season(project, name, Season(row.number, parse_text(text))),
        )

    def _remove_selected_season(self) -> None:
        for row in self.season_table.get_selected_rows():
            edit = partial(remove_season, name=self._name, number=row.number)
            self._commit_edit(f"Remove a season of {self._name}", edit)

    def _open_season_dialog(self) -> None:
        name, rows = self._name, self.season_table.row_model.rows
        form = FormDialog(self, "Add Season", f"A season of \u2068{name}\u2069.")
        title = self._app_state.project.catalogue[name]
        number = max((row.number for row in rows), default=0) + 1
        number_input = form.add_spin_box("&Season", 1, MAX_SEASON, number)
        length_input = form.add_spin_box("&Episodes", 1, MAX_EPISODES, title.episodes or 10)

        def submit_season() -> None:
            season = Season(number_input.value(), length_input.value())
            project = set_season(self._app_state.project, name, season)
            self._app_state.apply_edit(f"Add a season to {name}", project)

        form.open_form("Add Season", submit_season)

    def _navigate_to_airing(self, index: QModelIndex) -> None:
        transmission = self.airing_table.row_model.rows[index.row()].transmission
        project = self._app_state.project.switch_channel(transmission.channel)
        self._app_state.apply_edit(f"Show {transmission.channel}", project)
        self._app_state.selection.navigate_to_time(transmission.start)


def _format_airing_status(row: AiringRow) -> str:
    return row.error or ("Planned" if row.transmission.is_planned else "Aired")
