"""The optimisation model of a week: candidates, objective and constraints."""
