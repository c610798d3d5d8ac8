"""Backtests, baselines and error metrics."""
