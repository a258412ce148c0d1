"""The germination bench's records."""
