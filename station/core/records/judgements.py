"""The premises and verdicts of a lot, as they were each time that it was reported or rejudged."""

from dataclasses import dataclass

from pydantic import JsonValue
from sqlalchemy import select

from station.core.records import schema
from station.core.records.lots import Lot
from station.core.records.repository import Repository


@dataclass(frozen=True)
class Judgement:
    """A lot's premises and verdicts at one time. Both are by the key of the test, or ``lot`` for the lot as a whole."""

    premises: dict[str, dict[str, JsonValue]]
    verdicts: dict[str, str | None]


class JudgementRecords(Repository):
    """The judgements. A lot's last one is in force."""

    def add(self, lot: Lot, judgement: Judgement) -> None:
        self._add(schema.judgements, lot_id=lot.id, premises=judgement.premises, verdicts=judgement.verdicts)

    def last(self, lot: Lot) -> Judgement | None:
        table = schema.judgements
        query = select(table).where(table.c.lot_id == lot.id).order_by(table.c.id.desc()).limit(1)
        return next(iter(self._load(Judgement, query)), None)
