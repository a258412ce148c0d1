"""The X-ray bench's records."""
