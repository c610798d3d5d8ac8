"""The migration from format 1 to format 2."""

from typing import Any

from daypart.core.storage.migrations.format_2_batches import recompress_batch
from daypart.core.storage.migrations.format_2_shares import migrate_shares

_RENAMED_PROJECT_FIELDS = {
    "unnamed": "default_channel_name",
    "expertise": "expert_settings",
    "promises": "forecast_snapshots",
}
_RIGHTS_FIELDS = ("available_from", "available_to", "runs_left", "earliest", "latest", "cost")


def migrate_fields(fields: dict[str, Any]) -> None:
    for old_name, new_name in _RENAMED_PROJECT_FIELDS.items():
        _rename_key(fields, old_name, new_name)
    for batch in fields.get("batches", {}).values():
        _rename_key(batch, "rows", "row_count")
        recompress_batch(batch)
    migrate_shares(fields)
    for quota in fields["rules"]["quotas"]:
        _rename_key(quota, "least", "min_percent")
        _rename_key(quota, "most", "max_percent")
    for title in fields.get("catalogue", {}).values():
        _convert_rights_to_licence(title, fields["scenarios"][fields["scenario"]]["first_day"])


def _convert_rights_to_licence(title: dict[str, Any], first_planned_day: str) -> None:
    """Move the title's rights into one licence.

    Format 1 counted every airing against `runs_left`, from the start of the plan.
    """
    terms = {name: title.pop(name, None) for name in _RIGHTS_FIELDS}
    if any(value is not None for value in terms.values()):
        _rename_key(terms, "runs_left", "runs")
        if terms["runs"] is not None:
            terms |= {"counting": "airing", "counted_from": first_planned_day}
        title["licences"] = [terms]


def _rename_key(mapping: dict[str, Any], old_name: str, new_name: str) -> None:
    if old_name in mapping:
        mapping[new_name] = mapping.pop(old_name)
