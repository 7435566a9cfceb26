"""Polynomial models."""
