"""Field trials: vigor ratings, and yields across environments."""
