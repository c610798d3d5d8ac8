"""Application state, its controllers and the job runner."""
