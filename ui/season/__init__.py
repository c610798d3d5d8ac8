"""The Season tab: the whole plan on one timeline."""
