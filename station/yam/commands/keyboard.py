"""Standard input, read without waiting, so that the cutter is watched while the operator is asked."""

import os
import sys

if sys.platform == "win32":
    import _winapi
    import msvcrt
else:
    import select
    import termios

_CHUNK = 4096


class Keyboard:
    """What is typed at the terminal, or sent down a pipe."""

    def __init__(self) -> None:
        self._unfinished = ""
        try:
            self._descriptor = sys.stdin.fileno()
        except (AttributeError, OSError, ValueError):  # There is no standard input.
            self._descriptor = -1
        self.ended = self._descriptor < 0
        self.is_terminal = not self.ended and os.isatty(self._descriptor)

    def lines(self) -> list[str]:
        """Those finished since the last call, trimmed and in lower case."""
        if not self.ended:
            try:
                self._unfinished = self._unfinished[-_CHUNK:] + self._read()
            except (EOFError, OSError):
                self.ended = True
        *finished, self._unfinished = self._unfinished.split("\n")
        return [line.strip().lower() for line in finished]

    def drop_unfinished(self) -> None:
        """A letter typed ahead must not be finished by a later Enter."""
        self._unfinished = ""
        if sys.platform != "win32" and self.is_terminal and not self.ended and self._is_ours():
            termios.tcflush(self._descriptor, termios.TCIFLUSH)

    def _take(self) -> str:
        data = os.read(self._descriptor, _CHUNK)
        if not data:
            raise EOFError
        return data.decode("ascii", "replace")

    if sys.platform == "win32":

        def _read(self) -> str:
            if self.is_terminal:
                typed = ""
                while msvcrt.kbhit():
                    key = msvcrt.getwche()
                    if key == "\r":
                        msvcrt.putwch(key := "\n")
                    typed += key
                return typed
            handle = msvcrt.get_osfhandle(self._descriptor)
            is_pipe = _winapi.GetFileType(handle) == _winapi.FILE_TYPE_PIPE
            return "" if is_pipe and not _winapi.PeekNamedPipe(handle)[0] else self._take()

    else:

        def _read(self) -> str:
            typed = ""
            while len(typed) < _CHUNK and self._is_ours() and select.select([self._descriptor], [], [], 0)[0]:
                try:
                    typed += self._take()
                except EOFError:
                    self.ended = True
                    break
            return typed

        def _is_ours(self) -> bool:
            """A program in the background is suspended if it reads its terminal."""
            try:
                return os.tcgetpgrp(self._descriptor) in (0, os.getpgrp())
            except OSError:  # It is a pipe or a file, or not the terminal that controls this program.
                return True
