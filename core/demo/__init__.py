"""The simulated demo channel."""
