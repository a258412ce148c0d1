"""Tables of grades and of points."""
