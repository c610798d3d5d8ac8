"""Fitting the knowledge base to observed ratings."""
