"""Set Seedlab up in ``.venv`` beside this file, then run it.

    python run.py demo        any seedlab command; none opens the window
    python run.py test        the tests; further arguments go to pytest
    python run.py lint        ruff, mypy and import-linter

Needs only the standard library.
"""

import ctypes
import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")

# What the Linux wheels of Qt and OpenCV expect from the system, and the Debian package that has it.
LINUX_LIBRARIES = {
    "libGL.so.1": "libgl1",
    "libEGL.so.1": "libegl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-shape.so.0": "libxcb-shape0",
}


def is_missing(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return True
    return False


def install_linux_libraries() -> None:
    packages = [package for library, package in LINUX_LIBRARIES.items() if is_missing(library)]
    if not packages:
        return
    print("Qt needs these system packages:", *packages, file=sys.stderr)
    apt = ["apt-get"] if os.geteuid() == 0 else ["sudo", "apt-get"]
    if all(map(shutil.which, apt)):
        subprocess.call([*apt, "update", "-qq"], stdout=sys.stderr)
        if subprocess.call([*apt, "install", "-y", "-qq", *packages], stdout=sys.stderr) == 0:
            return
    print("Install them, or their equivalents, with your system's package manager.", file=sys.stderr)


def install(extra: str) -> None:
    """Install the project with an extra, unless this setup.cfg has been installed with it before."""
    stamp = VENV / f"installed-{extra or 'station'}"
    wanted = hashlib.sha256((ROOT / "setup.cfg").read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Setting Seedlab up in {VENV}. This takes a few minutes, once.", file=sys.stderr)
    if shutil.which("pip", path=PROGRAMS) is None:
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    pip = [str(PROGRAMS / "python"), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "--editable", f".[{extra}]" if extra else "."], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The packages could not be installed. Check the network and run this command again.")
    stamp.write_text(wanted)


def run(program: str, *arguments: str, cwd: Path | None = ROOT) -> int:
    return subprocess.call([str(PROGRAMS / program), *arguments], cwd=cwd)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Seedlab needs Python 3.11 or later.")
    if sys.platform == "linux":
        install_linux_libraries()
    if arguments[:1] == ["test"]:
        install("test")
        return run("pytest", "--numprocesses=auto", "--maxprocesses=4", *arguments[1:])
    if arguments[:1] == ["lint"]:
        install("lint")
        return run("ruff", "check") or run("ruff", "format", "--check") or run("mypy") or run("lint-imports")
    install("")
    return run("seedlab", *arguments, cwd=None)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
