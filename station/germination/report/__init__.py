"""Germination as report blocks and as JSON."""
