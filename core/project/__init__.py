"""The stored project value and its pure edits."""
