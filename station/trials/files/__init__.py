"""The tables of a trial."""
