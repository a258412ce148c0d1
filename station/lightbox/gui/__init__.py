"""The lightbox bench's page."""
