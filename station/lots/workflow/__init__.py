"""What the lab does with a lot as a whole."""
