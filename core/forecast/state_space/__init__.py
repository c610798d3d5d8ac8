"""The state-space model of slot and title effects."""
