from datetime import datetime, time, timedelta

import numpy as np
import pytest
from defusedxml import ElementTree
from history_builders import import_rows, make_evening_history
from PySide6.QtCore import QPoint
from PySide6.QtGui import QImage
from ui_driver import GridDriver, click_widget, press_keys

from daypart.core.forecast.training import train_forecaster


def get_curve(view, name):
    (match,) = (candidate for candidate in view.chart.curves if candidate.name == name)
    return match


def get_curve_value(view, name, timestamp):
    curve = get_curve(view, name)
    index = curve.find_interval(view.axis.to_minute(timestamp))
    return None if index is None else curve.values[index]


def get_sample_time(app_state, day, hour):
    return datetime.combine(app_state.selection.week + timedelta(day), time(hour, 10))


def test_rating_chart_shows_forecast_last_week_and_competitors(window):
    app_state, rating_view = window.app_state, window.grid.charts.views[3]
    week = app_state.week_forecast
    plotted = [get_curve_value(rating_view, "Projected", airing.start) for airing in week.airings]
    assert plotted == pytest.approx(week.projection["projected"].tolist())
    competitors = set(app_state.project.history["channel"]) - {app_state.project.channel.name}
    assert {candidate.name for candidate in rating_view.chart.curves} == {
        *("Projected", "80% range", "Last week"),
        *competitors,
    }
    interval = get_curve(rating_view, "80% range")
    assert np.all(interval.lows < interval.values)


def test_charts_update_after_edit_and_undo(window):
    app_state, views = window.app_state, window.grid.charts.views
    names = ("Title's score", "Viewers who return", "Projected")
    timestamp = get_sample_time(app_state, 1, 21)

    def read_values():
        return [
            get_curve_value(view, name, timestamp)
            for view, name in zip(views[1:], names, strict=True)
        ]

    before = read_values()
    assert None not in before
    GridDriver(window.grid.pane).click_cell(1, "21:10")
    press_keys("Del")
    assert read_values() == [None] * 3
    press_keys("Ctrl+Z")
    assert read_values() == before


def test_charts_preview_drag_and_revert_on_cancel(qtbot, window):
    app_state = window.app_state
    rating_view = window.grid.charts.views[3]
    grid = GridDriver(window.grid.pane)
    before = get_curve_value(rating_view, "Projected", get_sample_time(app_state, 1, 21))
    plan = app_state.project.plan
    grid.start_drag((5, "21:10"), (1, "21:10"))
    qtbot.waitUntil(lambda: "preview" in rating_view.chart.title)
    assert get_curve_value(rating_view, "Projected", get_sample_time(app_state, 1, 21)) != before
    press_keys("Esc")
    qtbot.waitUntil(lambda: "preview" not in rating_view.chart.title)
    assert get_curve_value(rating_view, "Projected", get_sample_time(app_state, 1, 21)) == before
    assert app_state.project.plan is plan


def test_click_on_chart_selects_airing_at_that_time(window):
    app_state, rating_view = window.app_state, window.grid.charts.views[3]
    timestamp = get_sample_time(app_state, 0, 19)
    x = rating_view.chart_painter.minutes_to_x(
        np.array([rating_view.axis.to_minute(timestamp)], float)
    )[0]
    click_widget(
        rating_view, QPoint(round(x), round(rating_view.chart_painter.plot_rect.center().y()))
    )
    (selected,) = app_state.selection.airings
    assert selected.start <= timestamp < selected.end
    assert selected.title in rating_view.format_tooltip(rating_view.axis.to_minute(timestamp))


def test_the_charts_show_the_selected_day_or_the_week(window):
    charts = window.grid.charts
    GridDriver(window.grid.pane).click_cell(4, "20:10")
    assert {(view.axis.first_day_index, view.axis.day_count) for view in charts.views} == {(4, 1)}
    charts.week_action.trigger()
    assert {(view.axis.first_day_index, view.axis.day_count) for view in charts.views} == {(0, 7)}


def test_saved_images_contain_charts_and_simulated_data_caption(window, tmp_path):
    charts = window.grid.charts
    charts.save_image(tmp_path / "charts.png", charts.views)
    charts.save_image(tmp_path / "charts.svg", charts.views)
    image = QImage(str(tmp_path / "charts.png"))
    assert len({image.pixel(x, image.height() // 3) for x in range(image.width())}) > 5
    svg_text = " ".join(ElementTree.parse(tmp_path / "charts.svg").getroot().itertext())
    assert "simulated data" in svg_text
    assert all(view.chart.title in svg_text for view in charts.views)


def test_missing_data_shows_caveat_and_titles_are_escaped(open_window, create_app_state):
    project = import_rows([{**row, "title": "<b>Live</b>"} for row in make_evening_history(21)])
    window = open_window(
        create_app_state(project, train_forecaster(project.dataset, project.expert_settings))
    )
    _, _, break_view, rating_view = window.grid.charts.views
    assert "break" in break_view.chart.caveat
    news_time = get_sample_time(window.app_state, 0, 19)
    expected_index = 100 * get_curve_value(rating_view, "Projected", news_time) / 5
    assert get_curve_value(break_view, "Projected", news_time) == pytest.approx(expected_index)
    demand_view = window.grid.charts.views[0]
    assert "measured 5.0" in demand_view.format_tooltip(demand_view.axis.to_minute(news_time))
    demand = get_curve_value(demand_view, "All programmes", news_time)
    assert demand * demand_view.chart.audience_scale == pytest.approx(5, rel=0.2)
    assert get_curve_value(demand_view, "All programmes", news_time - timedelta(hours=4)) is None
    window.app_state.selection.navigate_to_time(get_sample_time(window.app_state, 5, 19))
    assert demand_view.axis.end_minute - demand_view.axis.start_minute == 120
    assert not rating_view.chart.caveat
    assert "&lt;b&gt;Live" in rating_view.format_tooltip(
        rating_view.axis.to_minute(get_sample_time(window.app_state, 0, 19))
    )
