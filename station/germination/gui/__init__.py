"""The germination bench's page."""
