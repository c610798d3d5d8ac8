"""Title identity: which spellings name the same programme."""
