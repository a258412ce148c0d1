"""``seedlab yam`` and ``seedlab line``."""
