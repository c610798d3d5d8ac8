"""Use cases that combine a project with a model."""
