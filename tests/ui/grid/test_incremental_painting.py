import math
import random

import pytest
from random_plan_edits import edit_randomly

from daypart.core.services.estimated_ratings import set_estimates
from daypart.ui.charts.view import ChartView
from daypart.ui.grid import grid_layer
from daypart.ui.grid.grid_layer import GridLayer
from daypart.ui.grid.painter import GridPainter


@pytest.mark.parametrize("settings", [{}, {"by_rating": True}, {"view": "timetable"}])
def test_after_random_edits_the_grid_and_charts_equal_a_full_repaint(window, settings):
    app_state, view, rng = window.app_state, window.grid.pane.view, random.Random(0)
    view.settings.update_settings(zoom=14, **settings)
    previous_image = view.grab().toImage()
    for step in range(4):
        week, project = app_state.week_forecast, app_state.project
        if step == 2:
            targets = week.list_estimate_targets(week.airings[40:41])
            app_state.apply_edit("Estimate", set_estimates(project, targets, "percent", 300))
        else:
            app_state.apply_plan_edit("Edit", edit_randomly(rng, project.plan, week.airings))
        image, view.layer = view.grab().toImage(), GridLayer()
        assert image == view.grab().toImage() != previous_image
        previous_image, chart_view = image, window.grid.charts.views[-1]
        new_view = ChartView(chart_view.chart, chart_view.axis)
        new_view.resize(chart_view.size())
        assert chart_view.grab().toImage() == new_view.grab().toImage()


def test_a_slow_repaint_shows_the_previous_week_until_it_completes(window, monkeypatch, qtbot):
    view = window.grid.pane.view
    view.clearFocus()
    view.layer = GridLayer(has_frame_budget=True)
    monkeypatch.setattr(grid_layer, "_FRAME_BUDGET_SECONDS", math.inf)
    previous_image = view.grab().toImage()
    monkeypatch.setattr(grid_layer, "_FRAME_BUDGET_SECONDS", -1)
    window.tool_bar.next_week_action.trigger()
    assert view.grab().toImage() == previous_image
    qtbot.waitUntil(lambda: view.layer.is_complete)
    image, view.layer = view.grab().toImage(), GridLayer()
    assert image == view.grab().toImage() != previous_image


def test_a_lock_repaints_only_its_column(window, monkeypatch):
    view, painted_columns = window.grid.pane.view, []
    view.set_cursor_position(2, 20 * 60 + 30)
    view.grab()
    monkeypatch.setattr(
        GridPainter,
        "paint_headers",
        lambda painter, day: painted_columns.extend(painter.column_indices),
    )
    window.grid.pane.controller.toggle_lock()
    view.grab()
    assert painted_columns == [2]


def test_the_summary_and_the_inspector_follow_an_edit(window, qtbot):
    app_state, summary = window.app_state, window.status_bar.summary
    app_state.changed.disconnect(app_state.refresh_deferred_views)
    window.grid.pane.view.set_cursor_position(2, 20 * 60 + 30)
    heading, (airing,) = window.grid.inspector.heading_label, app_state.selection.airings
    assert heading.text() == airing.title
    window.grid.pane.controller.delete_selection()
    assert "unfilled" not in summary.text()
    qtbot.waitUntil(lambda: "unfilled" in summary.text())
    assert heading.text().startswith("Week of")
