"""Cultivar models and purity as report blocks and as JSON."""
