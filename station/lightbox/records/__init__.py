"""The lightbox's records."""
