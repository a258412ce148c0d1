"""What one issue of a report says that the one before did not."""

import hashlib
from typing import Any

from station.reports.lot import HISTORY
from station.reports.model import Facts, Finding, Paragraph, Report, Table, shown
from station.text import first_few

Digest = dict[str, Any]
"""By subject: its text, or for a table the hash of each row by the row's first cell."""


def digest(draft: Report) -> Digest:
    """Leaves out the history, which grows without any result changing."""
    said: Digest = {"Laboratory": draft.lab_name, "Address": draft.lab_address}
    for section in draft.sections:
        for block in section.blocks if section.title != HISTORY else ():
            match block:
                case Finding():
                    said[block.title] = f"{block.headline}. {block.text}"
                case Facts():
                    said |= dict(block.rows)
                case Paragraph():
                    said.setdefault(f"The text under “{section.title}”", {})[block.text.partition(".")[0]] = _hash(
                        block.text
                    )
                case Table():
                    rows = {shown(row[0]): _hash(*map(shown, row)) for row in block.rows}
                    said[f"Table “{block.title}”"] = rows | {"headings and note": _hash(*block.columns, block.note)}
    return {subject: value for subject, value in said.items() if value}


def between(old: Digest, new: Digest) -> list[str]:
    changes = []
    for subject in new | old:
        before, now = old.get(subject), new.get(subject)
        if before == now:
            continue
        if now is None:
            changes.append(f"{subject} was left out.")
        elif isinstance(now, str):
            changes.append(f"{subject}: {now}" + (f" (was: {before})" if before else " (new)"))
        elif isinstance(before, dict):
            rows = [key for key in now | before if now.get(key) != before.get(key)]
            changes.append(f"{subject} differs in: {first_few(rows)}.")
        else:
            changes.append(f"{subject} is new.")
    return changes


def _hash(*texts: str) -> str:
    return hashlib.sha256("\t".join(texts).encode()).hexdigest()[:16]
