"""The X-ray bench: radiographs are imported, their seeds are graded, and the sound share is estimated."""
