"""Figures, which need the `plot` extra."""
