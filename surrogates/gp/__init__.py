"""Gaussian processes: Kriging and `GPAverage`, their likelihood and its optimiser."""
