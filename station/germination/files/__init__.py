"""Tables of germination outcomes."""
