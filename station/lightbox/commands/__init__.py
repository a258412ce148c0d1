"""``seedlab lightbox``, ``cultivar``, ``purity`` and ``tray``."""
