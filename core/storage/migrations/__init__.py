"""Upgrades of stored records, with one module per format version."""
