"""Restores the sharing that a project loses when it is pickled or read from a file."""

from dataclasses import fields, replace
from typing import Any

from daypart.core.project.project import Project


def share_equal_values(project: Project, original: Project) -> Project:
    """Return a project equal to `project`, made of the objects of `original` where they are equal.

    Saving and caching compare by identity, so this spares them the values that did not change.
    """
    values: dict[str, Any] = {}
    for field in fields(Project):
        old, new = getattr(original, field.name), getattr(project, field.name)
        if isinstance(new, dict):
            new = {key: old[key] if old.get(key) == item else item for key, item in new.items()}
            is_equal = list(new.items()) == list(old.items())
        else:
            is_equal = new == old
        values[field.name] = old if is_equal else new
    return replace(original, **values)
