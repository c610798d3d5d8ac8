"""The export dialog, its job and the PDF painter."""
