"""The list of lots, and the report page."""
