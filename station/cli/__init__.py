"""The commands. Each imports its workflow when it runs, so start-up stays short."""
