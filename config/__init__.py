"""Default settings, as commented TOML. Installed as ``station.config``."""
