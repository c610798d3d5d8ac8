"""The scenario selector and the scenario comparison dialog."""
