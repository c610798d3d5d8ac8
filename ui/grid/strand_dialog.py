"""The dialog that creates a strand at the cursor, or edits the selected one."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date

from PySide6.QtWidgets import QDoubleSpinBox, QLineEdit

from daypart.core.errors import DaypartError
from daypart.core.schedule.clock import MINUTE, Span
from daypart.core.schedule.edits import strand_edits
from daypart.core.schedule.edits.airing_edits import MAX_TITLE_LENGTH
from daypart.core.schedule.edits.edit_scope import SCOPE_LABELS
from daypart.core.schedule.genre_colours import list_genres
from daypart.core.schedule.strands import ANY_KIND, FILM_KIND, Strand
from daypart.ui.grid.edit_controller import GridEditController
from daypart.ui.grid.edit_dialogs import add_overlap_input
from daypart.ui.widgets.controls import create_button
from daypart.ui.widgets.form_dialog import FormDialog

_DEFAULT_MINUTES = 60
_MAX_BUDGET = 1e12


def open_strand_dialog(controller: GridEditController) -> None:
    airings = controller.selected_airings
    if strand := airings and strand_edits.get_strand(controller.plan, airings[0]):
        _open_edit_dialog(controller, strand)
    else:
        _open_create_dialog(controller)


def _open_create_dialog(controller: GridEditController) -> None:
    view, clock = controller.view, controller.clock
    # The selected airings of one day become one slot.
    spans: dict[date, Span] = {}
    for airing in sorted(controller.selected_airings, key=lambda airing: airing.start):
        day = clock.get_broadcast_day(airing.start)
        spans[day] = spans.get(day, (airing.start,))[0], airing.end
    starts = [start for start, _ in spans.values()] or [
        clock.to_datetime(day, view.cursor_range[0]) for day in view.cursor_column.days
    ]
    minutes = min(((end - start) // MINUTE for start, end in spans.values()), default=0)
    suggested = strand_edits.suggest_strand(starts, minutes or _DEFAULT_MINUTES, clock)
    description = (
        "A strand is a slot whose title changes. It replaces what is here, "
        "and is projected and exported as “to be announced” until you give it a title."
    )
    form = FormDialog(view, "New Strand", description)
    get_strand = _add_strand_inputs(form, controller, suggested)
    scope_input = form.add_combo_box("&For", SCOPE_LABELS.values())
    scope_input.setCurrentText(SCOPE_LABELS["following"])
    get_overlap = add_overlap_input(form)

    def submit_strand() -> None:
        strand, scope = get_strand(), list(SCOPE_LABELS)[scope_input.currentIndex()]
        plan = strand_edits.create_strand(
            controller.plan, strand, starts, scope, clock, get_overlap()
        )
        controller.commit_plan(f"Create strand {strand.name}", plan)
        controller.app_state.selection.navigate_to_time(starts[0])

    form.open_form("Create", submit_strand)


def _open_edit_dialog(controller: GridEditController, strand: Strand) -> None:
    form = FormDialog(controller.view, "Edit Strand", "Changes apply to all of the strand's slots.")
    get_strand = _add_strand_inputs(form, controller, strand)
    get_overlap = add_overlap_input(form)

    def submit_strand() -> None:
        plan = strand_edits.edit_strand(
            controller.plan, strand, get_strand(), controller.clock, get_overlap()
        )
        controller.commit_plan(f"Edit strand {strand.name}", plan)

    def remove_strand() -> None:
        plan = strand_edits.dissolve_strand(controller.plan, strand.name)
        controller.commit_plan(f"Remove strand {strand.name}", plan)
        form.reject()

    remove_button = create_button("&Remove the Strand", remove_strand)
    remove_button.setToolTip("Its programmes stay. Slots with no title become open.")
    remove_button.setAutoDefault(False)
    form.form_layout.addRow("", remove_button)
    form.open_form("Change", submit_strand)


def _add_strand_inputs(
    form: FormDialog, controller: GridEditController, strand: Strand
) -> Callable[[], Strand]:
    """Add an input for each field of `strand`. Return a getter for the edited strand."""
    name_input = QLineEdit(strand.name, maxLength=MAX_TITLE_LENGTH)
    name_input.selectAll()
    form.form_layout.addRow("&Name", name_input)
    genres = list_genres(controller.app_state.project.catalogue)
    by_key = {kind.casefold(): kind for kind in (*genres, strand.kind)}
    kinds = [ANY_KIND, FILM_KIND]
    kinds += [kind for key, kind in by_key.items() if key not in kinds]
    kind_input = form.add_combo_box("&Kind", ["Any programme", "Film", *kinds[2:]])
    kind_input.setCurrentIndex([kind.casefold() for kind in kinds].index(strand.kind.casefold()))
    duration_input = form.add_duration_input(strand.minutes, 5)
    budget_input = QDoubleSpinBox(minimum=0, maximum=_MAX_BUDGET, decimals=0, singleStep=1000)
    budget_input.setSpecialValueText("none")
    budget_input.setGroupSeparatorShown(True)
    budget_input.setValue(strand.budget or 0)
    form.form_layout.addRow("&Budget an airing", budget_input)

    def get_strand() -> Strand:
        if not (name := " ".join(name_input.text().split())):
            raise DaypartError("Give the strand a name.")
        return replace(
            strand,
            name=name,
            minutes=duration_input.value(),
            kind=kinds[kind_input.currentIndex()],
            budget=budget_input.value() or None,
        )

    return get_strand
