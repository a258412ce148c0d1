"""The X-ray bench's page."""
