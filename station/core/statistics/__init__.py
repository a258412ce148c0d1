"""Intervals and chain diagnostics, which several benches report."""
