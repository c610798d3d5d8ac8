"""Conversion of a detected table into typed records."""
