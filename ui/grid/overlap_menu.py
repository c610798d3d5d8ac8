"""The menu that asks whether to replace, push or swap displaced airings.

Hovering an item previews its result.
"""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu

from daypart.core.schedule.edits.airing_edits import describe_airings
from daypart.core.schedule.edits.placement import OverlapMode, Placement, find_displaced
from daypart.core.view_models.drop_summary import evaluate_drop
from daypart.ui.grid.view import GridView
from daypart.ui.state.topics import Topic
from daypart.ui.widgets.controls import escape_mnemonics


def show_overlap_menu(
    view: GridView,
    placement: Placement,
    swap_placement: Placement | None,
    on_chosen: Callable[[Placement, OverlapMode], None],
) -> None:
    app_state, plan = view.app_state, view.app_state.project.plan
    displaced_names = escape_mnemonics(describe_airings(find_displaced(plan, placement)))
    choices: list[tuple[str, Placement, OverlapMode]] = [
        (f"&Replace {displaced_names}", placement, "replace"),
        (
            f"&Push {displaced_names} {'earlier' if placement.push_earlier else 'later'}",
            placement,
            "push",
        ),
    ]
    if swap_placement:
        choices.append(
            (
                "&Swap" + ", and push to fit" * bool(find_displaced(plan, swap_placement)),
                swap_placement,
                "push",
            )
        )

    menu = QMenu(view)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    # A shortcut or a job can change the plan while the menu is open.
    app_state.subscribe(
        menu,
        {Topic.SCENARIOS, Topic.SCENARIO},
        lambda: plan is app_state.project.plan or menu.close(),
    )
    for text, candidate, overlap in choices:
        new_plan, summary, warning = evaluate_drop(app_state.week_forecast, candidate, overlap)
        action = menu.addAction(f"{text}\t{summary if new_plan else escape_mnemonics(warning)}")
        action.setEnabled(new_plan is not None)
        action.hovered.connect(partial(app_state.preview_changed.emit, new_plan))
        action.triggered.connect(partial(on_chosen, candidate, overlap))
    menu.addSeparator()
    clear_preview = partial(app_state.preview_changed.emit, None)
    menu.addAction("Cancel").hovered.connect(clear_preview)
    menu.aboutToHide.connect(clear_preview)

    first_airing = placement.airings[0]
    location = view.model.locate_span(first_airing.start, first_airing.end)
    if location:
        view.scroll_into_view(*location)
    rect = (
        view.grid_geometry.get_cell_rect(*location) if location else view.cursor_rect
    ) & view.grid_geometry.body_rect
    # Position the menu beside the column so that it does not cover pushed airings.
    corner = view.viewport().mapToGlobal(rect.topRight())
    width = menu.sizeHint().width()
    if corner.x() + width > view.screen().availableGeometry().right():
        corner.setX(corner.x() - rect.width() - width)
    if location and app_state.selection.day not in (
        days := view.model.columns[location[0]].timetable_column.days
    ):
        # While the menu is open, keep the charts on the day of the drop.
        menu.aboutToHide.connect(
            partial(
                app_state.selection.select_airings,
                app_state.selection.airing_ids,
                app_state.selection.day,
            )
        )
        app_state.selection.select_airings(app_state.selection.airing_ids, days[0])
    menu.popup(corner)
    menu.setActiveAction(menu.actions()[0])
