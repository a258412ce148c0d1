"""Recording trials, and writing their reports."""
