"""Parsers for cell values: dates, times, numbers, headers and title markers."""
