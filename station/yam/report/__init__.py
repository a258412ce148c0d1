"""The yam line as report blocks and as JSON."""
