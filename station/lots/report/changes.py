"""What one issue of a report says that the one before did not."""

import hashlib
from typing import Any

from languages import ENGLISH, current, tr
from station.core.reports.model import Facts, Finding, Paragraph, Report, Table, shown
from station.core.text import first_few
from station.lots.report.lot import HISTORY

_LANGUAGE = "/language"
Digest = dict[str, Any]
"""By subject: its text, or for a table the hash of each row by the row's first cell."""


def digest(draft: Report) -> Digest:
    """Leaves out the history, which grows without any result changing."""
    said: Digest = {
        _LANGUAGE: "" if current() == ENGLISH else current(),
        tr("Laboratory"): draft.lab_name,
        tr("Address"): draft.lab_address,
    }
    for section in draft.sections:
        for block in section.blocks if section.title != tr(HISTORY) else ():
            match block:
                case Finding():
                    said[block.title] = f"{block.headline}. {block.text}"
                case Facts():
                    said |= dict(block.rows)
                case Paragraph():
                    said.setdefault(tr("The text under “{title}”", title=section.title), {})[
                        block.text.partition(".")[0]
                    ] = _hash(block.text)
                case Table():
                    rows = {shown(row[0]): _hash(*map(shown, row)) for row in block.rows}
                    said[tr("Table “{title}”", title=block.title)] = rows | {
                        tr("headings and note"): _hash(*block.columns, block.note)
                    }
    return {subject: value for subject, value in said.items() if value}


def language_of(said: Digest) -> str:
    return str(said.get(_LANGUAGE, ENGLISH))


def between(old: Digest, new: Digest) -> list[str]:
    """Both in one language."""
    changes = []
    for subject in new | old:
        before, now = old.get(subject), new.get(subject)
        if before == now:
            continue
        if now is None:
            changes.append(tr("{subject} was left out.", subject=subject))
        elif isinstance(now, str):
            changes.append(f"{subject}: {now}" + (tr(" (was: {before})", before=before) if before else tr(" (new)")))
        elif isinstance(before, dict):
            rows = [key for key in now | before if now.get(key) != before.get(key)]
            changes.append(tr("{subject} differs in: {rows}.", subject=subject, rows=first_few(rows)))
        else:
            changes.append(tr("{subject} is new.", subject=subject))
    return changes


def _hash(*texts: str) -> str:
    return hashlib.sha256("\t".join(texts).encode()).hexdigest()[:16]
