"""The Knowledge tab: the fuzzy model, as experts read and edit it."""
