"""The lightbox's camera, and the recordings that can stand in for it. Pictures are 8-bit RGB."""
