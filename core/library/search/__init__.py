"""Text search and similarity over titles."""
