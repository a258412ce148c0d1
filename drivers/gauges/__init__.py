"""Calipers, laser gauges and balances."""
