"""The inspector: the selected slot's forecast, its explanation and alternative titles."""
