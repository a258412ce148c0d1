"""Backing up, restoring, verifying and moving the records of all benches."""
