"""Finds the texts that the source marks, and brings the catalogue into step with them.

python -m tests.languages.texts
"""

import ast
from pathlib import Path

import polib

ROOT = Path(__file__).resolve().parents[2]
CATALOGUE = ROOT / "languages/pt_BR.po"


def marked():
    found = []
    for path in sorted(
        path for top in ("station", "drivers", "calibration", "languages") for path in (ROOT / top).rglob("*.py")
    ):
        calls = [node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Call) and node.args]
        for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
            name, first, last = ast.unparse(call.func), call.args[0], call.args[-1]
            if name in ("tr", "phrase") and isinstance(first, ast.Constant):
                found.append(first.value)
            elif name in ("plural", "daily") and isinstance(last, ast.Constant):
                found += [last.value, last.value + "s"]
    return list(dict.fromkeys(found))


def main():
    catalogue = polib.pofile(CATALOGUE, wrapwidth=0)
    known = {entry.msgid: entry.msgstr for entry in catalogue}
    catalogue[:] = [polib.POEntry(msgid=text, msgstr=known.get(text, "")) for text in marked()]
    catalogue.save()
    print(f"Still to translate in {CATALOGUE.name}: {len(catalogue.untranslated_entries())}")


if __name__ == "__main__":
    main()
