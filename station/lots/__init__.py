"""A lot as a whole: its register, its verdict and its issued reports. It names no bench."""
