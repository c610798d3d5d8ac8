"""Solvers for the binary program, built on HiGHS."""
