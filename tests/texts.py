"""Finds the texts that the source marks, and brings the catalogue into step with them.

python -m tests.texts
"""

import ast
from pathlib import Path

from babel.messages.pofile import read_po, write_po

from station.core.language import COUNTED

ROOT = Path(__file__).resolve().parents[1]
CATALOGUE = ROOT / "station/core/locale/pt_BR.po"


def marked():
    """Each text once, in the order of the source. A counted noun is a pair."""
    found = []
    paths = sorted(path for top in ("station", "drivers", "calibration") for path in (ROOT / top).rglob("*.py"))
    for path in paths:
        calls = [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Call) and node.args]
        for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
            name = ast.unparse(call.func)
            if name in ("tr", "phrase", "Message") and isinstance(call.args[0], ast.Constant):
                found.append(call.args[0].value)
            elif name == "plural":
                found.append(tuple(noun.value for noun in call.args[1:]))
    return list(dict.fromkeys(found))


def catalogue():
    with CATALOGUE.open("rb") as file:
        return read_po(file)


def is_translated(message):
    return all(message.string) if message.pluralizable else bool(message.string)


def main():
    messages = catalogue()
    known = {message.id: message for message in messages if message.id}
    for message in known.values():
        messages.delete(message.id, message.context)
    for text in marked():
        is_counted = isinstance(text, tuple)
        translation = known[text].string if text in known else ("", "") if is_counted else ""
        messages.add(text, translation, context=COUNTED if is_counted else None).flags.clear()
    with CATALOGUE.open("wb") as file:
        write_po(file, messages, width=0)
    untranslated = [message for message in messages if message.id and not is_translated(message)]
    print(f"Still to translate in {CATALOGUE.name}: {len(untranslated)}")


if __name__ == "__main__":
    main()
