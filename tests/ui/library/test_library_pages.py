from dataclasses import replace

import pytest
from history_builders import import_rows, make_evening_history
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication
from synthetic_library import generate_titles

from daypart.core.project.catalogue_edits import add_title
from daypart.core.project.import_edits import merge_imported_data
from daypart.core.project.project import Project
from daypart.core.schedule.catalogue import Title
from daypart.ui.library.placement_dialog import PlacementDialog
from daypart.ui.library.replacement_dialog import ReplacementDialog, open_replacement_dialog
from daypart.ui.queries.query_stack import QueryStack


def show_library_page(window, name):
    tab = window.tabs.show_page("Library")
    tab.setCurrentWidget(getattr(tab, name))
    QApplication.processEvents()
    return tab.currentWidget()


def get_column_values(table, heading):
    model = table.row_model
    column_index = [item.heading for item in model.columns].index(heading)
    return [model.data(model.index(row, column_index)) for row in range(len(model.rows))]


def find_unlocked_film(app_state):
    catalogue = app_state.project.catalogue
    films = (
        a for a in app_state.week_forecast.airings if a.title and catalogue[a.title].genre == "Film"
    )
    return next(airing for airing in films if not airing.locked)


def test_keyword_search_then_similar_search_then_placement(qtbot, window, app_state):
    page = show_library_page(window, "search_page")
    table = page.search_panel.table
    page.rights_filter.setCurrentText("Licensed")
    qtbot.keyClicks(page.search_panel.search_box, "space colony")
    assert all("space colony" in text for text in get_column_values(table, "Description")[:3])
    assert set(get_column_values(table, "Rights")) == {"Licensed"}
    assert get_column_values(table, "Recommendation")[0] == "Highly recommended"
    first = page.search_panel.selected_name
    page.similar_button.click()
    assert page.search_panel.heading.text() == f"Most like {first}"
    assert "science fiction" in get_column_values(table, "In common")[0]

    today = app_state.selection.week
    titles = [page.search_panel.get_title(hit) for hit in table.row_model.rows]
    name = next(t.name for t in titles if t.terms[0].covers_day(today) and t.has_run_limit)
    table.select_key(name)
    page.place_button.click()
    page.findChild(PlacementDialog).accept()
    assert [airing.title for airing in app_state.selection.airings] == [name]
    assert list(app_state.project.scenarios) == ["Main plan"]
    assert window.grid.isVisible()


def test_added_title_is_indexed_and_displayed_verbatim(window, app_state):
    search_panel = show_library_page(window, "search_page").search_panel
    search_panel.search_box.setText("新聞")
    assert search_panel.heading.text() == "Nothing matches “新聞”"
    app_state.apply_edit("Add", add_title(app_state.project, Title("<b>晚間新聞</b>", 30)))
    assert get_column_values(search_panel.table, "Title")[0] == "<b>晚間新聞</b>"


def test_replacement_is_legal_and_one_undo_step(window, app_state):
    slot, before, problems = (
        find_unlocked_film(app_state),
        app_state.project,
        app_state.week_forecast.problems,
    )
    app_state.selection.navigate_to_time(slot.start)
    next(a for a in window.grid.findChildren(QAction) if "Replacement" in a.text()).trigger()
    dialog = window.findChild(ReplacementDialog)
    replacements = [
        before.catalogue[name] for name in get_column_values(dialog.search_panel.table, "Title")
    ]
    assert all(
        title.source == "catalogue" and title.minutes <= slot.minutes for title in replacements
    )
    assert replacements[0].tags == before.catalogue[slot.title].tags
    dialog.accept()
    assert app_state.project.plan.find_airings({slot.id})[0].title == replacements[0].name
    assert app_state.week_forecast.problems == problems
    app_state.undo_edit()
    assert app_state.project.plan == before.plan


@pytest.mark.parametrize(
    ("change", "reason"), [({"locked": True}, "is locked"), ({"minutes": 1}, "No licensed title")]
)
def test_irreplaceable_airing_reports_the_reason(qtbot, app_state, change, reason):
    with qtbot.waitSignal(app_state.error_reported) as blocker:
        open_replacement_dialog(app_state, None, replace(find_unlocked_film(app_state), **change))
    assert reason in blocker.args[0]


def test_recommended_title_can_be_placed_in_a_scenario_and_bought(window, app_state):
    page, main_plan = show_library_page(window, "acquisitions_page"), app_state.project.plan
    page.budget_input.setValue(50_000)
    ranked_rows = zip(get_column_values(page.table, "Buy"), page.table.row_model.rows, strict=True)
    purchases = [item for rank, item in ranked_rows if rank]
    assert 25_000 < sum(item.price for item in purchases) <= 50_000
    assert page.summary_label.text().startswith(f"Buy {len(purchases)} titles")
    page.copy_button.click()
    lines = QApplication.clipboard().text().splitlines()
    assert [line.split("\t")[1] for line in lines] == ["Title", *(c.title.name for c in purchases)]

    name = purchases[0].title.name
    page.table.select_key(name)
    assert page.drivers_panel.heading.text() == f"What drives {name}"
    page.place_button.click()
    page.findChild(PlacementDialog).accept()
    assert app_state.project.scenario == f"Try {name}"
    assert app_state.project.scenarios["Main plan"] == main_plan
    assert [airing.title for airing in app_state.selection.airings] == [name]
    assert f"{name} has not been bought" in [
        problem.text for problem in app_state.week_forecast.problems
    ]

    show_library_page(window, "acquisitions_page").buy_button.click()
    assert name not in get_column_values(page.table, "Title")
    assert not any("bought" in problem.text for problem in app_state.week_forecast.problems)


def test_unmet_demand_navigates_to_its_slot_without_candidates(
    open_window, create_app_state, small_project, small_forecaster
):
    planned = {airing.title for airing in small_project.plan.airings}
    catalogue = {name: title for name, title in small_project.catalogue.items() if name in planned}
    app_state = create_app_state(replace(small_project, catalogue=catalogue), small_forecaster)
    page = show_library_page(open_window(app_state), "acquisitions_page")
    assert "Import a list of titles on offer" in page.query_stack.placeholder.advice.text()
    assert "Evening News" not in get_column_values(
        page.unmet_demand_panel.table, "Best in the catalogue"
    )
    worst = page.unmet_demand_panel.table.current_row.balance
    gains = [row.balance.unmet_gain for row in page.unmet_demand_panel.table.row_model.rows]
    assert worst.unmet_gain == max(gains) >= min(gains) > 0
    assert worst.unmet_demand >= 0.5
    page.unmet_demand_panel.navigate_button.click()
    assert app_state.selection.airings == (worst.slot.typical_airing,)


def test_audience_shows_groups_their_titles_overlap_and_lead_ins(window, app_state):
    audience = show_library_page(window, "audience_page")
    audience.group_count_input.setValue(3)
    viewers = [
        int(text.replace(",", "")) for text in get_column_values(audience.group_table, "Viewers")
    ]
    assert (len(viewers), sum(viewers)) == (
        3,
        app_state.project.get_table("viewing")["viewer"].nunique(),
    )
    first = get_column_values(audience.title_table, "Title")
    audience.group_table.selectRow(1)
    assert get_column_values(audience.title_table, "Title") != first
    assert audience.overlap_panel.first_title_input.text() == audience.title_table.current_row.title
    audience.overlap_panel.second_title_input.setText("Evening News")
    assert get_column_values(audience.overlap_panel.table, "Also watch") == ["Evening News"]
    audience.list_selector.setCurrentText("New titles for them")
    assert set(get_column_values(audience.title_table, "Counted")) == {""}
    assert get_column_values(audience.overlap_panel.table, "Basis") == ["Predicted"]
    audience.pages.setCurrentWidget(audience.lead_in_panel)
    pair = audience.lead_in_panel.table.current_row
    audience.lead_in_panel.navigate_button.click()
    assert app_state.selection.airings == (pair.airing,)


def test_growth_page_plots_the_best_backtested_model(window):
    growth = show_library_page(window, "growth_page")
    growth.horizon_input.setValue(21)
    growth.model_table.sortByColumn(2, Qt.SortOrder.AscendingOrder)
    assert get_column_values(growth.model_table, "In use") == ["Yes", "", "", "", "", ""]
    assert "simulated" in growth.backtest_label.text()
    growth.title_table.selectRow(3)
    projected, actual = (item.getData() for item in growth.plot.listDataItems())
    curve = growth.title_table.current_row
    assert (projected[0][-1], projected[1][-1]) == (21, curve.projected[-1])
    assert actual[1][-1] == curve.actual[-1] < curve.projected[-1]
    growth.horizon_input.setValue(2)
    assert "must come after" in growth.query_stack.placeholder.advice.text()
    assert growth.controls.isVisible()


@pytest.mark.parametrize(
    ("name", "expected_message"),
    [
        ("search_page", "Import a catalogue"),
        ("acquisitions_page", "titles on offer"),
        ("audience_page", "viewer, title and time"),
        ("growth_page", "viewer, title and time"),
    ],
)
def test_each_page_names_missing_data_and_starts_no_job(
    open_window, create_app_state, name, expected_message
):
    app_state = create_app_state(Project(), inline=False)
    page = show_library_page(open_window(app_state), name)
    query_stack = page.findChild(QueryStack)
    assert expected_message in query_stack.placeholder.advice.text()
    assert query_stack.import_button.isVisible() and not query_stack.content.isVisible()
    assert not app_state.jobs.active_jobs


def test_insufficient_training_data_is_shown_in_the_page(open_window, create_app_state):
    project = import_rows(make_evening_history(14), titles=[Title("New", 60, source="candidate")])
    page = show_library_page(open_window(create_app_state(project)), "acquisitions_page")
    assert "30 past titles to learn from, and has 3" in page.query_stack.placeholder.advice.text()


def test_every_page_runs_in_the_background_and_can_restart(
    qtbot, open_window, create_app_state, small_project, small_forecaster
):
    app_state = create_app_state(small_project, small_forecaster, inline=False)
    window = open_window(app_state)
    for name in ("search_page", "audience_page", "growth_page", "acquisitions_page"):
        query_stack = show_library_page(window, name).findChild(QueryStack)
        assert app_state.jobs.active_jobs and not query_stack.content.isVisible()
        if name == "search_page":
            window.status_bar.cancel_button.click()
            assert query_stack.restart_button.isVisible()
            query_stack.restart_button.click()
        qtbot.waitUntil(lambda: not app_state.jobs.active_jobs, timeout=60_000)
        assert query_stack.content.isVisible()


def test_there_is_no_reviews_column_without_reviews(open_window, create_app_state):
    search_panel = show_library_page(
        open_window(create_app_state(merge_imported_data(Project(), titles=generate_titles()))),
        "search_page",
    ).search_panel
    assert len(search_panel.table.row_model.rows) == 60
    assert "Reviews" not in [item.heading for item in search_panel.table.row_model.columns]
