"""The current format version, and the chain of migrations that leads to it."""

from collections.abc import Callable
from typing import Any

from daypart.core.storage.migrations import format_2

_MIGRATIONS: dict[int, Callable[[dict[str, Any]], None]] = {2: format_2.migrate_fields}
"""By the version that each produces.

A migration edits, in place, the project's fields as plain dicts and lists. It must not use the
current dataclasses, which later versions change.
"""

FORMAT_VERSION = max(_MIGRATIONS)


def migrate_to_current(fields: dict[str, Any], version: int) -> None:
    """Upgrade `fields` in place from format `version` to `FORMAT_VERSION`."""
    for next_version in range(version + 1, FORMAT_VERSION + 1):
        _MIGRATIONS[next_version](fields)
