"""Dialogs that add a licence to several titles, or change the terms of their licences."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtWidgets import QLineEdit, QWidget

from daypart.core.project.licence_edits import add_licence_to_titles, edit_all_licences
from daypart.core.schedule.catalogue import Title
from daypart.core.schedule.licences import Licence
from daypart.core.view_models.title_fields import LICENCE_FIELDS
from daypart.ui.catalogue.title_dialogs import format_title_names
from daypart.ui.state.app_state import AppState
from daypart.ui.widgets.form_dialog import FormDialog


def open_add_licence_dialog(app_state: AppState, parent: QWidget, titles: Sequence[Title]) -> None:
    subject, names = format_title_names(titles), [title.name for title in titles]

    def submit_licence(terms: dict[str, Any]) -> None:
        project = add_licence_to_titles(app_state.project, names, Licence(**terms))
        app_state.apply_edit(f"Add a licence to {subject}", project)

    description = f"A licence of \u2068{subject}\u2069. A blank term sets no limit."
    _open_terms_form(parent, "Add Licence", description, submit_licence)


def open_change_terms_dialog(app_state: AppState, parent: QWidget, titles: Sequence[Title]) -> None:
    subject, names = format_title_names(titles), [title.name for title in titles]

    def submit_changes(terms: dict[str, Any]) -> None:
        project = edit_all_licences(app_state.project, names, terms)
        app_state.apply_edit(f"Change the licences of {subject}", project)

    description = f"For every licence of \u2068{subject}\u2069. A blank term stays as it is."
    _open_terms_form(parent, "Change Terms", description, submit_changes)


def _open_terms_form(
    parent: QWidget, heading: str, description: str, on_submit: Callable[[dict[str, Any]], None]
) -> None:
    """Open a form with an input per licence term. `on_submit` receives the non-blank terms."""
    form = FormDialog(parent, heading, description)
    form.setMinimumWidth(34 * form.fontMetrics().height())
    inputs = {}
    for key, field in LICENCE_FIELDS.items():
        inputs[key] = QLineEdit(placeholderText=field.expected_format)
        inputs[key].setObjectName(key)
        form.form_layout.addRow(field.heading, inputs[key])

    def submit_terms() -> None:
        texts = {key: box.text() for key, box in inputs.items() if box.text().strip()}
        on_submit({key: LICENCE_FIELDS[key].parse_text(text) for key, text in texts.items()})

    form.open_form(heading, submit_terms)
