"""Edits of a plan, as pure functions. `Project.with_plan` numbers the episodes afterwards."""
