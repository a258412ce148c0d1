"""Trial results as report blocks and as JSON."""
