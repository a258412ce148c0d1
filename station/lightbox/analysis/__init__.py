"""The arithmetic of a purity test: the shares of a lot, and its likeness to its label."""
