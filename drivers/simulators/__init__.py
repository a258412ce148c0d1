"""Stand-ins for devices. What they produce is marked as simulated."""
