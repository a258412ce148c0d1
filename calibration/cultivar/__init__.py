"""Cultivar models: fitted once from reference seeds, then applied to each new seed."""
