"""Dialogs for day and week copies, templates, specials, successors and exact times."""

from collections.abc import Callable
from datetime import date, datetime, timedelta

from PySide6.QtWidgets import QLineEdit

from daypart.core.errors import DaypartError
from daypart.core.project.episode_edits import edit_episodes
from daypart.core.project.template_edits import delete_template, fill_weeks, save_template
from daypart.core.schedule.clock import DAY_NAMES
from daypart.core.schedule.edits import airing_edits, series
from daypart.core.schedule.edits.placement import OverlapMode, Placement, apply_placement
from daypart.core.schedule.edits.replication import copy_days, list_strip_days
from daypart.core.schedule.edits.specials import create_special
from daypart.ui.catalogue.successor_dialog import SuccessorDialog
from daypart.ui.catalogue.title_dialogs import open_series_length_dialog
from daypart.ui.grid.edit_controller import GridEditController
from daypart.ui.grid.episode_inputs import EpisodeInputs
from daypart.ui.widgets.controls import create_button
from daypart.ui.widgets.form_dialog import FormDialog


def get_similar_weekdays(controller: GridEditController, day: date) -> set[int]:
    """Return the weekend's weekday numbers if `day` is one of them, else the other ones."""
    weekend = controller.clock.weekend
    return set(weekend) if controller.clock.is_weekend(day) else set(range(7)) - weekend


def add_overlap_input(form: FormDialog) -> Callable[[], OverlapMode]:
    """Add the check box that chooses between pushing and replacing. Return its getter."""
    check_box = form.add_check_box("&Push what is there later, instead of replacing it")
    return lambda: "push" if check_box.isChecked() else "replace"


def open_copy_day_dialog(controller: GridEditController) -> None:
    app_state, day = controller.app_state, controller.app_state.selection.day
    weekday_name = DAY_NAMES[day.weekday()]
    description = (
        f"The ticked days get {weekday_name}'s programmes. "
        "Locked slots stay; specials are not copied."
    )
    form = FormDialog(controller.view, f"Copy {weekday_name}", description)
    get_weekdays = form.add_weekday_check_boxes(
        app_state.selection.week, get_similar_weekdays(controller, day)
    )
    week_count_input = form.add_week_count_input("&For", controller.plan, app_state.selection.week)

    def submit_copy() -> None:
        days = list_strip_days(
            controller.plan, app_state.selection.week, get_weekdays(), week_count_input.value()
        )
        controller.commit_plan(
            f"Copy {weekday_name}", copy_days(controller.plan, day, 1, days, controller.clock)
        )

    form.open_form("Copy", submit_copy)


def open_copy_week_dialog(controller: GridEditController) -> None:
    week, plan = controller.app_state.selection.week, controller.plan
    first_week = controller.clock.get_week_start(plan.first_day)
    plan_weeks = [
        first_week + timedelta(n) for n in range(0, (plan.last_day - first_week).days + 1, 7)
    ]
    description = "Episodes follow on. Locked slots stay; specials are not copied."
    form = FormDialog(controller.view, f"Copy the Week of {week.day} {week:%B}", description)
    target_input = form.add_combo_box(
        "&To the week of", [f"{week_start.day} {week_start:%B %Y}" for week_start in plan_weeks]
    )
    target_input.setCurrentIndex(
        min(max((week - first_week).days // 7 + 1, 0), len(plan_weeks) - 1)
    )
    week_count_input = form.add_week_count_input("&For", plan, first_week)

    def submit_copy() -> None:
        target_weeks = plan_weeks[target_input.currentIndex() :][: week_count_input.value()]
        undo_name = f"Copy the week of {week.day} {week:%b}"
        controller.commit_plan(
            undo_name, copy_days(controller.plan, week, 7, target_weeks, controller.clock)
        )

    form.open_form("Copy", submit_copy)


def open_save_template_dialog(controller: GridEditController) -> None:
    app_state = controller.app_state
    description = (
        "Keeps this week's regular pattern, without its specials, locks or episode numbers."
    )
    form = FormDialog(controller.view, "Save Week as Template", description)
    name_input = QLineEdit(f"Week of {app_state.selection.week.day} {app_state.selection.week:%B}")
    name_input.selectAll()
    form.form_layout.addRow("&Name", name_input)

    def submit_template() -> None:
        name, project = name_input.text().strip(), app_state.project
        verb = "Replace" if name in project.templates else "Save"
        app_state.apply_edit(
            f"{verb} template {name}", save_template(project, name, app_state.selection.week)
        )

    form.open_form("Save", submit_template)


def open_apply_template_dialog(controller: GridEditController) -> None:
    app_state = controller.app_state
    week = app_state.selection.week
    description = f"Fills the week of {week.day} {week:%B}. Locked slots stay."
    form = FormDialog(controller.view, "Apply a Template", description)
    template_input = form.add_combo_box("&Template", app_state.project.templates)
    week_count_input = form.add_week_count_input("&For", controller.plan, app_state.selection.week)

    def delete_selected_template() -> None:
        name = template_input.currentText()
        app_state.apply_edit(f"Delete template {name}", delete_template(app_state.project, name))
        template_input.removeItem(template_input.currentIndex())
        if not app_state.project.templates:
            form.reject()

    def apply_selected_template() -> None:
        name = template_input.currentText()
        plan = fill_weeks(
            app_state.project, name, app_state.selection.week, week_count_input.value()
        )
        controller.commit_plan(f"Apply template {name}", plan)

    delete_button = create_button("&Delete this template", delete_selected_template)
    delete_button.setAutoDefault(False)
    form.form_layout.addRow("", delete_button)
    form.open_form("Apply", apply_selected_template)


def add_special_inputs(
    form: FormDialog, controller: GridEditController, minutes: int
) -> Callable[[], tuple[str, datetime, int]]:
    """Add the inputs for a one-off. Return a getter for its title, start and length."""
    app_state, view, clock = controller.app_state, controller.view, controller.clock
    title_input = form.add_combo_box("&Title", sorted(app_state.project.catalogue), editable=True)
    title_input.setCurrentText("")
    days = clock.get_week_days(app_state.selection.week)
    day_input = form.add_combo_box(
        "&Day", [f"{DAY_NAMES[d.weekday()]} {d.day} {d:%B}" for d in days]
    )
    day_input.setCurrentIndex(days.index(app_state.selection.day))
    get_start_minute = form.add_time_input(view.cursor_range[0])
    duration_input = form.add_duration_input(minutes, view.step_minutes)
    return lambda: (
        title_input.currentText().strip(),
        clock.to_datetime(days[day_input.currentIndex()], clock.wrap_minute(get_start_minute())),
        duration_input.value(),
    )


def open_special_dialog(controller: GridEditController) -> None:
    description = "A locked one-off. The episodes that it displaces move on to their next slots."
    form = FormDialog(controller.view, "Add a Special", description)
    get_values = add_special_inputs(form, controller, 120)
    get_overlap = add_overlap_input(form)

    def submit_special() -> None:
        title, start, minutes = get_values()
        if not title:
            raise DaypartError("Give the special a title.")
        controller.commit_placement(create_special(title, start, minutes), get_overlap())

    form.open_form("Add", submit_special)


def open_successor_dialog(controller: GridEditController) -> None:
    run = next(airing.run for airing in controller.selected_airings if airing.run)
    SuccessorDialog(controller.app_state, controller.view, run)


def activate_slot(controller: GridEditController) -> None:
    """Open the successor dialog if the selected slots need one, else the title editor."""
    controller.begin_interaction()
    if controller.selected_airings and all(
        a.run in controller.plan.runs and not a.title for a in controller.selected_airings
    ):
        open_successor_dialog(controller)
    else:
        controller.open_title_editor()


def restart_series(controller: GridEditController) -> None:
    """Queue the last series of the selected run after itself."""
    run = next(airing.run for airing in controller.selected_airings if airing.run)
    name, catalogue = controller.plan.runs[run].series[-1], controller.app_state.project.catalogue
    plan = series.add_successor(controller.plan, run, name, catalogue)
    controller.commit_plan(f"Start {name} again", plan)
    controller.app_state.show_status(f"After its finale, {name} starts again as a repeat.")


def unqueue_successor(controller: GridEditController) -> None:
    run = next(airing.run for airing in controller.selected_airings if airing.run)
    undo_name = f"Unqueue {controller.plan.runs[run].series[-1]}"
    controller.commit_plan(undo_name, series.remove_last_successor(controller.plan, run))


def open_length_dialog(controller: GridEditController) -> None:
    airing = controller.selected_airings[0]
    open_series_length_dialog(controller.app_state, controller.view, airing.title, airing.season)


def open_airing_dialog(controller: GridEditController) -> None:
    airings, clock = controller.selected_airings, controller.clock
    first_airing = airings[0]
    form = FormDialog(
        controller.view,
        "Times and Episode",
        f"{airing_edits.describe_airings(airings)}, to the minute.",
    )
    get_start_minute = form.add_time_input(clock.get_broadcast_minute(first_airing.start))
    duration_input = form.add_duration_input(first_airing.minutes, 5)
    episode_inputs = EpisodeInputs(form, airings)
    get_overlap = add_overlap_input(form)

    def submit_changes() -> None:
        start_delta = clock.wrap_minute(get_start_minute()) - clock.get_broadcast_minute(
            first_airing.start
        )
        duration_delta = duration_input.value() - first_airing.minutes
        changed_airings = airing_edits.resize_airings(
            airings, start=start_delta, end=start_delta + duration_delta
        ).airings
        placement = Placement(f"Edit {airing_edits.describe_airings(airings)}", changed_airings)
        overlap = get_overlap()
        settings, project = episode_inputs.get_settings(), controller.app_state.project
        if settings == episode_inputs.initial_settings:
            controller.commit_placement(placement, overlap)
            return
        project = edit_episodes(project, {airing.id for airing in airings}, settings)
        if start_delta or duration_delta:
            edited = project.plan.find_airings({airing.id for airing in airings})
            resized = airing_edits.resize_airings(
                edited, start=start_delta, end=start_delta + duration_delta
            )
            project = project.replace_plan(apply_placement(project.plan, resized, clock, overlap))
        controller.app_state.apply_edit(placement.name, project)

    form.open_form("Change", submit_changes)
