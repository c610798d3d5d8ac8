"""The Library tab: search, acquisitions, audience and audience growth pages."""
