"""Whether a window can open here."""

import subprocess
import sys

_PROBE = "from PyQt6.QtWidgets import QApplication; QApplication([])"


def why_no_window() -> str | None:
    """Why no window can open, or None. It asks a child process, because Qt aborts the one that finds no display."""
    if sys.platform != "linux":
        return None
    probe = subprocess.run([sys.executable, "-c", _PROBE], capture_output=True, text=True, errors="replace")
    if probe.returncode == 0:
        return None
    last_line = probe.stderr.strip().rpartition("\n")[2]
    return last_line if last_line.startswith("ImportError") else "there is no display that Qt can use"
