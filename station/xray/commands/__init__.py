"""``seedlab xray``, ``grades`` and ``viability``."""
