"""The lightbox bench: from the camera to a cultivar model and a lot's purity."""
