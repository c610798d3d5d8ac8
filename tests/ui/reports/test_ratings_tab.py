"""The Ratings tab through the window, with ratings alone."""

from dataclasses import replace
from datetime import timedelta

import pytest
from history_builders import MONDAY, import_rows, make_history_row
from PySide6.QtCore import QDate
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QFileDialog
from rated_market import create_market_project, make_market_rows
from sample_files import write_text
from ui_driver import click_widget, press_keys

from daypart.core.project.project import Project
from daypart.core.reports.ratings_index import Period
from daypart.ui.importing.actions import import_files
from daypart.ui.reports.cards import Card
from daypart.ui.reports.tab import PAGES
from daypart.ui.state.forecaster_controller import ForecasterController
from daypart.ui.state.ratings_links import SlotLink, TitleLink


@pytest.fixture(autouse=True)
def _disable_tuning(monkeypatch):
    monkeypatch.setattr(ForecasterController, "start_tuning", lambda controller: None)


@pytest.fixture
def window(open_window, create_app_state):
    return open_window(create_app_state(create_market_project()))


def click_tab(tabs, name):
    bar = tabs.tabBar()
    click_widget(
        bar, bar.tabRect([bar.tabText(n) for n in range(bar.count())].index(name)).center()
    )
    assert tabs.get_page(name).isVisible()
    return tabs.get_page(name)


def open_page(window, name):
    """Two actions."""
    return click_tab(click_tab(window.tabs, "Ratings"), name)


def click_item(view, row_number, column_number=0):
    click_widget(
        view.viewport(), view.visualRect(view.model().index(row_number, column_number)).center()
    )


def read_column(table, heading):
    (column,) = (column for column in table.columns if column.heading == heading)
    return [column.format_cell(row) for row in table.rows]


def read_headlines(page):
    return {each.caption.split(":")[0]: each for each in page.headlines.headlines}


def test_how_did_last_night_do_takes_one_action(window):
    page = click_tab(window.tabs, "Ratings").get_page("Overnights")
    assert page.isVisible() and page.period_label.text() == "One · Sunday 2 May 2027"
    assert read_column(page.table, "Title")[2:4] == ["News", "Film"]
    assert read_column(page.table, "Slot won by")[3].endswith("Rival Soap")
    assert read_headlines(page)["Slots won"].value == "1 of 2"
    assert read_column(page.dayparts, "Daypart") == ["All day", "Early evening", "Prime time"]
    assert page.chart.describe_point(page.chart.width() * 0.45).splitlines()[0].endswith("(News)")


def test_how_is_this_series_trending_takes_three_actions(window):
    page = open_page(window, "Title")
    click_item(page.title_list, page.title_list.model().stringList().index("Quarry"))
    assert page.title_label.text() == "Quarry · Mon–Fri 20:00"
    (trend,) = (each for each in page.headlines.headlines if each.caption.startswith("Trend"))
    assert trend.value == "No clear trend"
    assert read_headlines(page)["On its predecessor"].note == "Summit"
    assert page.verdict.answer.text() == "Drop"
    assert "A typical replacement would draw" in page.verdict.reasons.text()


def test_which_are_my_five_weakest_prime_time_slots_takes_three_actions(window):
    page = open_page(window, "Rankings")
    click_widget(page.view_buttons["Weakest slots"])
    slots = read_column(page.table, "Slot")
    assert "Prime time" in page.card.subheading.text() and len(slots) == 28
    assert slots[:2] == ["Sun 20:00–21:00", "Wed 21:00–22:00"]
    click_item(page.table, 0)
    press_keys("Return")
    slot_page = window.tabs.get_page("Ratings").get_page("Slot")
    assert slot_page.isVisible() and read_column(slot_page.table, "Title") == ["Film"]


def test_what_works_against_that_programme_takes_three_actions(window):
    page = open_page(window, "Competition")
    click_item(page.table, read_column(page.table, "Title").index("Big Match"))
    assert page.verdict.answer.text().startswith("Costs us")
    assert read_column(page.own_table, "Title") == ["Quiz", "Garden"]


def test_an_opportunity_is_checked_tried_and_undone(window):
    page, app_state = open_page(window, "Opportunities"), window.app_state
    original = app_state.project
    assert page.evidence.answer.text() == "Quarry"
    click_widget(page.check_button)
    assert "stayed below the slot's level" in page.table_card.subheading.text()
    click_widget(page.try_button)
    assert window.grid.isVisible() and app_state.project.scenario == "Try Meadow at Mon–Fri 20:00"
    assert [airing.title for airing in app_state.selection.airings] == ["Meadow"]
    app_state.undo_edit()
    assert app_state.project == original


def test_days_weeks_and_links_lead_to_the_right_ratings(window):
    page = open_page(window, "Overnights")
    click_widget(page.span_buttons["Week"])
    click_widget(page.previous_button)
    assert page.period_label.text() == "One · 19–25 Apr 2027" and len(page.table.rows) == 42
    page.date_edit.setDate(QDate(2020, 1, 1))
    assert page.empty_state.isVisible()
    click_widget(page.next_button)
    assert page.period.first_day == MONDAY and page.table.isVisible()
    tab = window.tabs.get_page("Ratings")
    window.app_state.ratings_requested.emit(TitleLink("Big Match", "Two"))
    assert tab.get_page("Title").title_label.text() == "Big Match · Wed 21:00"
    window.app_state.ratings_requested.emit(SlotLink(2, 1260, 60))
    slot_page = tab.get_page("Slot")
    assert set(read_column(slot_page.table, "Title")) == {"Quiz", "Garden"}
    click_item(slot_page.heat_map, 2, 1)
    assert slot_page.slot_box.currentText() == "Mon 19:00–20:00"


def test_new_ratings_open_on_their_days_with_the_plans_projections(
    open_window, create_app_state, small_project, small_forecaster, qtbot, tmp_path
):
    project = replace(small_project, channel=replace(small_project.channel, simulated=False))
    window = open_window(create_app_state(project, small_forecaster))
    forecast = window.app_state.week_forecast
    day_end = project.channel.clock.get_day_span(forecast.week, 2)[1]
    airings = [airing for airing in forecast.airings if airing.start < day_end]
    lines = (
        f'{project.channel.name},{a.start:%Y-%m-%d,%H:%M},{a.minutes},"{a.title}",{a.id % 9}.5\n'
        for a in airings
    )
    text = "channel,date,start,minutes,title,rating\n" + "".join(lines)
    dialog = import_files(window.app_state, window, [write_text(tmp_path / "new.csv", text)])
    qtbot.waitUntil(dialog.ok_button.isEnabled, timeout=60_000)
    dialog.ok_button.click()
    page = window.tabs.get_page("Ratings").get_page("Overnights")
    qtbot.waitUntil(page.isVisible, timeout=60_000)
    assert page.period == Period(forecast.week, forecast.week + timedelta(1))
    expected = forecast.projection["projected"].tolist()[: len(airings)]
    assert [row["projected"] for row in page.table.rows] == pytest.approx(expected)


def test_tables_copy_as_text_and_numbers_and_every_card_saves(
    open_window, create_app_state, tmp_path
):
    rows = [row | {"rating": 1000 * row["rating"]} for row in make_market_rows()]
    rows = [row | {"title": "=1+1"} if row["title"] == "News" else row for row in rows]
    window = open_window(create_app_state(import_rows(rows, channel_name="One")))
    page = open_page(window, "Overnights")
    click_item(page.table, 0)
    press_keys("Ctrl+C")
    lines = [line.split("\t") for line in QApplication.clipboard().text().splitlines()]
    assert len(lines) == 7 and lines[0][:3] == ["Start", "Title", "Rating"]
    assert lines[3][:3] == ["19:00", "'=1+1", f"{page.table.rows[2]['rating']:.0f}"]
    for name in PAGES:
        cards = open_page(window, name).findChildren(Card)
        assert cards
        for card in cards:
            if button := card.buttons.get("Copy for Excel"):
                click_widget(button)
                assert (
                    len(QApplication.clipboard().text().splitlines())
                    == len(card.content.rows) + 1
                    > 1
                )
            card.save_image(tmp_path / "card.svg")
            assert card.heading.text() in (tmp_path / "card.svg").read_text(encoding="utf-8")
    click_widget(card.buttons["Save Image…"])
    card.findChild(QFileDialog).fileSelected.emit(str(tmp_path / "card.png"))
    assert QImage(tmp_path / "card.png").width() == 2 * card.width()


@pytest.mark.parametrize("rating", [None, 0.0, 2.0])
def test_every_page_opens_on_no_ratings_or_one_airing(open_window, create_app_state, rating):
    row = make_history_row(0, "20:00", 60, "<b>Live</b>", rating=rating)
    window = open_window(create_app_state(Project() if rating is None else import_rows([row])))
    empty_pages = {name for name in PAGES if open_page(window, name).empty_state.isVisible()}
    assert empty_pages == (set(PAGES) if rating is None else {"Competition", "Opportunities"})


def test_several_audiences_give_a_profile_and_their_own_rankings(open_window, create_app_state):
    rows = [
        row
        | {
            "audience": name,
            "rating": row["rating"] * (3 if (name, row["title"]) == ("Young", "Quiz") else 1),
        }
        for name in ("Adults", "Young")
        for row in make_market_rows(day_count=14)
    ]
    window = open_window(create_app_state(import_rows(rows, channel_name="One")))
    page = open_page(window, "Rankings")
    assert read_column(page.table, "Title")[0] == "News"
    page.audience_box.setFocus()
    press_keys("Down")
    assert read_column(page.table, "Title")[0] == "Quiz"
    window.app_state.ratings_requested.emit(TitleLink("Quiz"))
    page = open_page(window, "Title")
    click_widget(page.detail_buttons["Audience profile"])
    assert read_column(page.table, "Audience") == ["Adults", "Young"]
    assert int(read_column(page.table, "Affinity")[1]) > 200
