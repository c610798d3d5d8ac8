"""Broadcast time, airings, plans, the catalogue and the channel's rules."""
