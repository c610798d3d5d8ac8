"""Input features of the ensemble."""
