"""The yam line: it measures a yam, and has a machine cut it into even seed pieces."""
