"""The planner's user interface: the proposal panel, the options dialog and the rules editor."""
