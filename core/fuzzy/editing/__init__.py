"""Edits that experts make to the knowledge base."""
