"""Schedule optimisation: builds a 0-1 program for a week, solves it and proposes changes."""
