"""Bytes to readings: one module or package per device family."""
