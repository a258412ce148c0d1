"""Reading a line of G-code, as far as a cutter with one axis needs it."""

import re
from dataclasses import dataclass

from drivers.simulators.grbl.codes import GrblErrorCode

_CODES = {"G0", "G1", "G4", "G10", "G20", "G21", "G53", "G54", "G90", "G91", "G92", "M3", "M5", "M8", "M9"}
_WORD = re.compile(r"([A-Z])([+-]?(?:\d+\.?\d*|\.\d+))?|(.)")


class LineRefusedError(Exception):
    """A line that Grbl answers with ``error:`` and this number."""

    def __init__(self, number: int) -> None:
        super().__init__(number)
        self.number = number


@dataclass(frozen=True)
class Block:
    """A line's G and M codes, and its other words by their letter."""

    codes: set[str]
    values: dict[str, float]


@dataclass
class Modes:
    """What one line leaves in force for the next. A reset clears it."""

    feed_mm_min: float = 0.0
    relative: bool = False
    inches: bool = False
    g92_offset_mm: float = 0.0


def parse(text: str) -> Block:
    block = Block(set(), {})
    for letter, number, stray in _WORD.findall(text):
        if stray:
            raise LineRefusedError(GrblErrorCode.EXPECTED_LETTER)
        if not number:
            raise LineRefusedError(GrblErrorCode.BAD_NUMBER)
        code = f"{letter}{float(number):g}"
        if code in _CODES:
            block.codes.add(code)
        elif letter not in "XFLPS":
            raise LineRefusedError(GrblErrorCode.UNSUPPORTED_COMMAND)
        elif letter in block.values:
            raise LineRefusedError(GrblErrorCode.WORD_REPEATED)
        else:
            block.values[letter] = float(number)
    if "G4" in block.codes and "P" not in block.values:
        raise LineRefusedError(GrblErrorCode.WORD_MISSING)
    return block
