"""The trials' records."""
