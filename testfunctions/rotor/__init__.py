"""Hover thrust of a small three-blade rotor with 22 design variables."""
