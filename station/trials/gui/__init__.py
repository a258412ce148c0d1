"""The trials page."""
