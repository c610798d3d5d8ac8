"""The Balance demand page: the paper's Weekday and Weekend timetables."""

from functools import partial

from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from daypart.core.errors import DaypartError
from daypart.core.exporting.export_data import format_date_range
from daypart.core.fuzzy.rules.rule_base import format_time_range
from daypart.core.planning.demand_balance import BalancedTimetable, ProgrammeOffer, SlotBalance
from daypart.core.schedule.channel import Channel
from daypart.core.services.demand_balance import apply_offer, compute_demand_balance
from daypart.core.text import truncate_text
from daypart.core.view_models.knowledge_summary import describe_balancing, format_offer
from daypart.ui.knowledge.controller import UNTUNED_MESSAGE, KnowledgeBaseController
from daypart.ui.queries.background_query import BackgroundQuery
from daypart.ui.queries.query_stack import QueryStack
from daypart.ui.state.app_state import AppState
from daypart.ui.state.topics import Topic
from daypart.ui.widgets.controls import create_action, create_button, create_label, escape_mnemonics
from daypart.ui.widgets.layouts import create_hbox, create_vbox, set_content_widget
from daypart.ui.widgets.segmented_control import create_segmented_control
from daypart.ui.widgets.table import SingleSelectionTable, TableColumn

_ONE_DECIMAL = "{:.1f}".format


def _create_columns(channel: Channel) -> list[TableColumn]:
    format_gain = partial(channel.format_rating, signed=True)
    return [
        TableColumn(
            "Time",
            lambda balance: (balance.slot.minute, balance.slot.end),
            lambda span: format_time_range(*span),
        ),
        TableColumn("Priority", lambda balance: balance.priority.name),
        TableColumn("Demand", lambda balance: balance.priority.demand, _ONE_DECIMAL),
        TableColumn("Last score", lambda balance: balance.priority.last_score, _ONE_DECIMAL),
        TableColumn("Action", lambda balance: balance.advised_change, "{:+z.1f}".format),
        TableColumn("Offer", format_offer, stretch=True),
        TableColumn(
            "Gain", lambda balance: (balance.offer and balance.offer.gain) or None, format_gain
        ),
        TableColumn("Score", lambda balance: balance.offer and balance.offer.score, _ONE_DECIMAL),
        TableColumn(
            "Break-factor",
            lambda balance: balance.offer and balance.offer.break_factor,
            "{:.2f}".format,
        ),
        TableColumn("Unmet", lambda balance: balance.unmet_demand or None, _ONE_DECIMAL),
        TableColumn("If met", lambda balance: balance.unmet_gain, format_gain),
        TableColumn("Alternatives", lambda balance: balance.alternatives_text, stretch=True),
    ]


class DemandBalancePage(QWidget):
    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self._app_state = app_state
        self.query = BackgroundQuery(app_state, "Balancing demand", compute_demand_balance)
        self.day_buttons = create_segmented_control(
            self, ("Weekday", "Weekend"), self._switch_day_type
        )
        self.heading, self.detail = create_label(bold=True), create_label(wrap=True)
        self.place_button = QPushButton("&Put in the Grid")
        self.offer_menu = QMenu(self.place_button)
        self.place_button.setMenu(self.offer_menu)
        self.show_in_grid_button = create_button("Show in &Grid", self._show_in_grid)
        self.export_button = create_button("E&xport…", self._open_export_dialog, "export-variant")
        self.export_button.setToolTip("The Excel workbook has these timetables on a sheet")
        self.table = SingleSelectionTable(
            "Balanced timetable", lambda balance: balance.slot.minute, self._show_selection
        )
        self.table.activated.connect(self._show_in_grid)
        toolbar = create_hbox(
            *self.day_buttons.values(),
            self.heading,
            None,
            self.place_button,
            self.show_in_grid_button,
            self.export_button,
        )
        self.note = create_label(muted=True, wrap=True)
        content = create_vbox(toolbar, self.table, self.detail, self.note, stretch=self.table)
        self.query_stack = QueryStack(
            app_state,
            self.query,
            content,
            self._request_timetables,
            "Nothing to balance",
            topics={Topic.WEEK_FORECAST},
        )
        self.query_stack.ready.connect(self._show_timetable)
        set_content_widget(self, self.query_stack, 8)

    def _request_timetables(self) -> None:
        app_state = self._app_state
        if app_state.forecaster is None:
            self.query.set_missing_data(UNTUNED_MESSAGE)
        elif not app_state.week_forecast.airings:
            self.query.set_missing_data("Nothing is scheduled in this week, so it has no slots.")
        else:
            self.query.request_result(
                app_state.week_forecast,
                app_state.project,
                app_state.forecaster,
                [app_state.selection.week],
            )

    def _switch_day_type(self, name: str) -> None:
        self.table.reset_selection()
        self._show_timetable()

    def _show_timetable(self) -> None:
        timetables: dict[str, BalancedTimetable] = {
            days.name: days for days in self.query.result[0]
        }
        for name, day_button in self.day_buttons.items():
            day_button.setVisible(name in timetables)
        timetable = next(
            (days for name, days in timetables.items() if self.day_buttons[name].isChecked()),
            next(iter(timetables.values())),
        )
        self.day_buttons[timetable.name].setChecked(True)
        app_state = self._app_state
        self.heading.setText(format_date_range(app_state.selection.week, app_state.selection.week))
        knowledge_base = KnowledgeBaseController(app_state).knowledge_base
        self.note.setText(describe_balancing(knowledge_base, app_state.project.catalogue))
        self.table.set_rows(timetable.slots, _create_columns(app_state.project.channel))

    def _show_selection(self) -> None:
        balance: SlotBalance | None = self.table.current_row
        self.offer_menu.clear()
        self.show_in_grid_button.setEnabled(balance is not None)
        self.detail.setText(balance.explanation if balance else "")
        for offer in balance.changed_offers if balance else ():
            gain = self._app_state.project.channel.format_rating(offer.gain, signed=True)
            text = f"{truncate_text(offer.programme, 80)} (score {offer.score:.1f}, {gain})"
            self.offer_menu.addAction(
                create_action(
                    self.offer_menu, escape_mnemonics(text), partial(self._place_offer, offer)
                )
            )
        self.place_button.setEnabled(not self.offer_menu.isEmpty())

    def _place_offer(self, offer: ProgrammeOffer) -> None:
        app_state = self._app_state
        try:
            project = apply_offer(app_state.project, self.table.current_row, offer)
        except DaypartError as error:
            app_state.report_error(error)
        else:
            app_state.apply_edit(f"Place {truncate_text(offer.programme, 40)}", project)

    def _show_in_grid(self) -> None:
        if balance := self.table.current_row:
            self._app_state.selection.navigate_to_time(balance.slot.typical_airing.start)

    def _open_export_dialog(self) -> None:
        from daypart.ui.exporting.actions import open_export_dialog

        open_export_dialog(self._app_state, self)
