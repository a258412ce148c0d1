"""The yam line's page."""
