"""Extraction of readable rules from the knowledge base."""
