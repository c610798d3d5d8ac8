"""Ratings forecasting: the fuzzy estimate, a Kalman filter and a residual ensemble."""
