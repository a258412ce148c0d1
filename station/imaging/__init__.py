"""Pixels to seeds and measurements."""
