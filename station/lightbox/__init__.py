"""The lightbox: it photographs seeds, and learns their cultivar."""
