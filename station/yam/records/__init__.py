"""The yam line's records."""
