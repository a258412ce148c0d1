"""The yam line: from the gauges to the cutter."""
