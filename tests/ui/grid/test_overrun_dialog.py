from ui_driver import activate_window, click_menu_item, get_open_dialog, press_keys, type_text


def list_names(dialog):
    return [row.name for row in dialog.table.row_model.rows]


def test_overrun_is_previewed_applied_and_undone(grid, qtbot):
    initial_project = grid.app_state.project
    grid.click_cell(0, "19:10")
    press_keys("Ctrl+Shift+O")
    dialog = get_open_dialog()
    type_text("25")
    qtbot.waitUntil(lambda: "Delayed by up to 25 min" in dialog.details_label.text())
    assert not dialog.table.current_row.recovery.open_minutes
    dialog.table.selectRow(0)
    assert "It leaves 35 min open." in dialog.details_label.text()
    dialog.table.selectRow(list_names(dialog).index("Shorten Late Talk (21:00)"))
    expected = ["19:00 News", "20:25 Harbour 12", "21:25 Late Talk"]
    assert grid.get_block_labels(0) == expected
    assert grid.app_state.project is initial_project
    press_keys("Return")
    assert grid.view.preview_plan is None
    assert grid.get_block_labels(0) == expected
    assert grid.undo_name == "News overruns by 25 min"
    grid.app_state.undo_edit()
    assert grid.app_state.project == initial_project


def test_overrun_into_a_locked_slot_can_move_it(grid):
    grid.click_cell(0, "20:10")
    press_keys("Ctrl+L")
    grid.click_cell(0, "19:10")
    press_keys("Ctrl+Shift+O")
    dialog = get_open_dialog()
    assert "is locked. Tick" in dialog.details_label.text()
    dialog.locked_check_box.click()
    dialog.accept()
    assert grid.get_block_labels(0)[1] == "20:15 Harbour 12"
    assert grid.app_state.project.plan.airings[1].locked


def test_insert_requires_title_and_cancel_ends_preview(grid, qtbot):
    labels = grid.get_block_labels(1)
    grid.click_cell(1, "20:10")
    press_keys("Ctrl+Shift+I")
    dialog = get_open_dialog()
    dialog.accept()
    assert dialog.error_label.text() == "Give the programme a title."
    type_text("Flash")
    qtbot.waitUntil(lambda: "20:00 Flash" in grid.get_block_labels(1))
    dialog.reject()
    assert (grid.get_block_labels(1), grid.undo_name) == (labels, "")


def test_special_is_lengthened_by_dragging_with_push(grid):
    grid.click_cell(0, "19:10")
    press_keys("Ctrl+Shift+I")
    dialog = get_open_dialog()
    type_text("Match")
    dialog.accept()
    activate_window(grid.pane)
    assert grid.get_block_labels(0)[0] == "19:00 Match"
    grid.click_cell(0, "19:05")
    press_keys(*["Ctrl+Shift+Down"] * 3, "Return")
    click_menu_item("Push")
    assert grid.undo_name == "Resize Match"
    assert grid.app_state.project.plan.airings[0].minutes > 60


def test_every_recovery_gets_a_projected_cost(demo_grid, qtbot):
    demo_grid.click_cell(6, "21:10")
    press_keys("Ctrl+Shift+O")
    dialog = get_open_dialog()
    rows = dialog.table.row_model.rows
    qtbot.waitUntil(lambda: all(row.evaluation for row in rows), timeout=30_000)
    changes = {row.recovery.kind: row.evaluation.rating_change for row in rows}
    assert changes["drop"] < changes["shorten"]
    dialog.reject()
