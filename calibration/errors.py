class CalibrationError(Exception):
    """A reference cannot give a usable calibration. The message says what to change."""
