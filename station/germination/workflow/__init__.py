"""Sowing, counting and forecasting."""
