"""Radial basis functions, and the linear algebra that every kernel model shares."""
