"""Catalogue analysis: acquisitions, search, audience segmentation and audience growth."""
