"""Decoding of file formats into raw cells."""
