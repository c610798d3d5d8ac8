"""The Holidays and Periods dialog: the calendar that the forecast learns from."""

from dataclasses import replace
from datetime import date
from operator import attrgetter

from PySide6.QtCore import QLocale
from PySide6.QtWidgets import QCheckBox, QDateEdit, QHBoxLayout, QWidget

from daypart.core.errors import DaypartError
from daypart.core.schedule.channel import Channel, DatedPeriod
from daypart.core.schedule.holidays import (
    get_holidays,
    list_categories,
    list_countries,
    list_default_categories,
    list_regions,
)
from daypart.core.text import format_date
from daypart.ui.state.app_state import AppState
from daypart.ui.widgets.controls import create_button, create_label
from daypart.ui.widgets.form_dialog import FormDialog, read_date, to_qdate
from daypart.ui.widgets.table import SortableTable, TableColumn

_MAX_PREVIEW_NAMES = 20


class CalendarDialog(FormDialog):
    def __init__(self, app_state: AppState, parent: QWidget) -> None:
        super().__init__(
            parent,
            "Holidays and Periods",
            "Daypart learns what holidays and periods do to your ratings from past ones.",
        )
        self._app_state, channel = app_state, app_state.project.channel
        self._periods = list(channel.periods)
        self.setMinimumWidth(40 * self.fontMetrics().height())
        self.country = self.add_combo_box("&Country", ())
        self.country.addItem("None", "")
        codes = {channel.country, *(code for code in list_countries() if len(code) == 2)} - {""}
        for name, code in sorted((_get_country_name(code), code) for code in codes):
            self.country.addItem(name, code)
        self.country.setCurrentIndex(self.country.findData(channel.country))
        self.region = self.add_combo_box("&Region", ())
        self.category_boxes: dict[str, QCheckBox] = {}
        self._category_layout = QHBoxLayout()
        self._category_layout.addStretch()
        self.form_layout.addRow("Holidays", self._category_layout)
        self.preview_label = create_label(wrap=True, muted=True)
        self.form_layout.addRow(self.preview_label)
        self._add_period_inputs()
        self._load_country(channel.region, channel.holiday_categories)
        self.country.currentIndexChanged.connect(lambda: self._load_country("", ()))
        self.region.activated.connect(self._update_preview)
        self.open_form("", self._submit_calendar)

    def _add_period_inputs(self) -> None:
        form = self.form_layout
        form.addRow(create_label("Your periods", bold=True))
        advice = (
            "Such as school holidays or a tournament. Periods with one name are one kind, so add "
            "the past ones too."
        )
        form.addRow(create_label(advice, wrap=True, muted=True))
        self.periods_table = SortableTable(
            "Your periods",
            [
                TableColumn("Name", attrgetter("name"), stretch=True),
                TableColumn("From", attrgetter("first_day"), format_date),
                TableColumn("To", attrgetter("last_day"), format_date),
            ],
        )
        self.periods_table.set_rows(list(self._periods))
        form.addRow(self.periods_table)
        names = dict.fromkeys([*(p.name for p in self._periods), "School holidays", "Tournament"])
        self.period_name = self.add_combo_box("&Name", names, editable=True)
        self.first_day, self.last_day = QDateEdit(), QDateEdit()
        row = QHBoxLayout()
        for date_edit, name in ((self.first_day, "First day"), (self.last_day, "Last day")):
            date_edit.setCalendarPopup(True)
            date_edit.setDisplayFormat("ddd d MMM yyyy")
            date_edit.setAccessibleName(name)
            date_edit.setDate(to_qdate(self._app_state.selection.day))
            row.addWidget(date_edit, 1)
        row.insertWidget(1, create_label("to"))
        self.add_button = create_button("&Add", self._add_period, "plus")
        self.remove_button = create_button("Re&move", self._remove_periods, "delete-outline")
        for button in (self.add_button, self.remove_button):
            button.setAutoDefault(False)
            row.addWidget(button)
        form.addRow("From", row)

    def _load_country(self, region: str, categories: tuple[str, ...]) -> None:
        country = self.country.currentData()
        is_known = country in list_countries()
        regions = list_regions(country) if is_known else {}
        self.region.clear()
        self.region.addItem("The whole country", "")
        for code, name in sorted(regions.items(), key=lambda item: item[1]):
            self.region.addItem(name, code)
        self.region.setCurrentIndex(max(self.region.findData(region), 0))
        self.region.setEnabled(bool(regions))
        for box in self.category_boxes.values():
            box.hide()
            box.deleteLater()
        self.category_boxes = {}
        for name in list_categories(country) if is_known else ():
            self.category_boxes[name] = box = QCheckBox(name.replace("_", " ").capitalize())
            box.setChecked(name in (categories or list_default_categories(country)))
            box.toggled.connect(self._update_preview)
            self._category_layout.insertWidget(self._category_layout.count() - 1, box)
        self._update_preview()

    def _build_channel(self) -> Channel:
        country = self.country.currentData()
        categories = [name for name, box in self.category_boxes.items() if box.isChecked()]
        is_default = not categories or categories == list_default_categories(country)
        return replace(
            self._app_state.project.channel,
            country=country,
            region=self.region.currentData(),
            holiday_categories=() if is_default else tuple(categories),
            periods=tuple(self._periods),
        )

    def _update_preview(self) -> None:
        year = self._app_state.selection.day.year
        holidays = get_holidays(self._build_channel(), date(year, 1, 1), date(year, 12, 31))
        names = list(dict.fromkeys(holidays.values()))
        text = ", ".join(names[:_MAX_PREVIEW_NAMES]) + "…" * (len(names) > _MAX_PREVIEW_NAMES)
        self.preview_label.setText(f"{len(holidays)} days in {year}: {text}" * bool(names))

    def _add_period(self) -> None:
        name = self.period_name.currentText().strip()
        try:
            period = DatedPeriod(name, read_date(self.first_day), read_date(self.last_day))
        except ValueError:
            self.error_label.setText("A period needs a name, and cannot end before it starts.")
            self.error_label.show()
        else:
            self.error_label.hide()
            self._show_periods({*self._periods, period})

    def _remove_periods(self) -> None:
        self._show_periods(set(self._periods) - set(self.periods_table.get_selected_rows()))

    def _show_periods(self, periods: set[DatedPeriod]) -> None:
        self._periods = sorted(periods, key=attrgetter("first_day", "last_day", "name"))
        self.periods_table.set_rows(list(self._periods))

    def _submit_calendar(self) -> None:
        boxes = self.category_boxes.values()
        if boxes and not any(box.isChecked() for box in boxes):
            raise DaypartError("Tick a kind of holiday, or set the country to None.")
        project = replace(self._app_state.project, channel=self._build_channel())
        self._app_state.apply_edit("Change holidays and periods", project)


def _get_country_name(code: str) -> str:
    territory = QLocale.codeToTerritory(code)
    return QLocale.territoryToString(territory) if territory.value else code
