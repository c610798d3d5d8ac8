"""The editable table of one title's licences."""

from collections.abc import Callable
from functools import partial

from daypart.core.project.licence_edits import edit_licence, remove_licence
from daypart.core.project.project import Project
from daypart.core.view_models.title_details import LicenceRow
from daypart.core.view_models.title_fields import LICENCE_FIELDS
from daypart.ui.widgets.table import SortableTable, TableColumn

type EditCommitter = Callable[[str, Callable[[Project], Project]], None]
"""Takes an undo label and an edit, applies the edit, and reports a `DaypartError`."""

_LEADING_KEYS = ("season", "available_from", "available_to", "runs")


class LicenceTable(SortableTable):
    def __init__(self, commit_edit: EditCommitter) -> None:
        self._commit_edit = commit_edit
        keys = dict.fromkeys(["cost", "channels", "earliest", "latest", *LICENCE_FIELDS])
        columns = [
            TableColumn("Status", lambda row: row.status),
            *map(self._create_column, _LEADING_KEYS),
            TableColumn("Left after plan", lambda row: row.balance.runs_left),
            *map(self._create_column, [key for key in keys if key not in _LEADING_KEYS]),
        ]
        super().__init__("Licences", columns)
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)

    def remove_selected_licence(self) -> None:
        for row in self.get_selected_rows():
            name = row.balance.title.name
            edit = partial(remove_licence, name=name, index=row.licence_index)
            self._commit_edit(f"Remove a licence of {name}", edit)

    def _create_column(self, key: str) -> TableColumn[LicenceRow]:
        field = LICENCE_FIELDS[key]

        def set_value(row: LicenceRow, text: str) -> None:
            name = row.balance.title.name
            self._commit_edit(
                f"Edit a licence of {name}",
                lambda project: edit_licence(
                    project, name, row.licence_index, {key: field.parse_text(text)}
                ),
            )

        return TableColumn(
            field.heading,
            lambda row: getattr(row.balance.licence, key),
            field.format_value,
            on_edit=set_value,
        )
