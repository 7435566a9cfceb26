"""Regressors that adapt another one."""
