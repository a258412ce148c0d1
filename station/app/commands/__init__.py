"""The commands that concern the lab as a whole."""
