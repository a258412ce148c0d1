"""The ways in which a program is told to end. Each must reach the cutter first."""

import atexit
import ctypes
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGTSTP", "SIGBREAK")
"""Ctrl+Z is among them, since a suspended program would watch nothing."""
_CONSOLE_ENDINGS = (2, 5, 6)
"""Windows' events for a closed console, a logoff and a shutdown. Python makes signals of none of them."""
_RESET_SECONDS = 4
"""Windows ends a program five seconds after its console is closed."""


@contextmanager
def on_signals(action: Callable[[int], object]) -> Iterator[None]:
    """While this lasts, a signal to end runs ``action`` with its number instead. For the main thread."""
    numbers = [getattr(signal, name) for name in _SIGNALS if hasattr(signal, name)]
    earlier = {number: signal.signal(number, lambda got, _frame: action(got)) for number in numbers}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


@contextmanager
def stopped_on_leaving(stop: threading.Event) -> Iterator[None]:
    """If the program ends under this block, set ``stop``, and hold the end back until the block has finished."""
    finished = threading.Event()

    def stop_and_wait() -> None:
        stop.set()
        finished.wait(_RESET_SECONDS)

    def console_event(event: int) -> bool:
        if event in _CONSOLE_ENDINGS:
            stop_and_wait()
        return False  # The next handler then has its turn.

    atexit.register(stop_and_wait)
    try:
        with _console_handler(console_event):
            try:
                yield
            finally:
                finished.set()  # Windows removes no handler while one is running.
    finally:
        atexit.unregister(stop_and_wait)


@contextmanager
def _console_handler(handler: Callable[[int], bool]) -> Iterator[None]:
    """On Windows, give the console a handler. It is called on a thread of its own, and then the program ends."""
    if sys.platform == "win32":
        routine = ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint)(handler)
        ctypes.windll.kernel32.SetConsoleCtrlHandler(routine, True)
        try:
            yield
        finally:
            ctypes.windll.kernel32.SetConsoleCtrlHandler(routine, False)
    else:
        yield
