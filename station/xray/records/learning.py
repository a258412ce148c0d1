"""The lab's grade models, and the lots that they can be learned from."""

from sqlalchemy import select

from station.core.records.repository import Repository
from station.core.records.schema import lots
from station.xray.records import schema

_FINDER = "FINDER "
"""Before the species' key, which is in lower case, of a model that finds seeds."""


class LearningRecords(Repository):
    """The closed lots and the grade models. A species' newest model is in force."""

    def closed_lots(self) -> list[tuple[str, str]]:
        """The code and species of each lot whose grading is closed, newest first."""
        query = select(lots.c.code, lots.c.species).where(lots.c.grading_closed).order_by(lots.c.id.desc())
        return [(code, species) for code, species in self._connection.execute(query)]

    def lots_with_confirmed_sheets(self) -> list[tuple[str, str]]:
        """The code and species of each, newest first."""
        sheets = schema.sheets
        confirmed = select(sheets.c.lot_id).where(sheets.c.confirmed_by.is_not(None), ~sheets.c.withdrawn)
        query = select(lots.c.code, lots.c.species).where(lots.c.id.in_(confirmed)).order_by(lots.c.id.desc())
        return [(code, species) for code, species in self._connection.execute(query)]

    def add_model(self, species_key: str, sha256: str) -> None:
        self._add(schema.grade_models, species_key=species_key, sha256=sha256)

    def model(self, species_key: str) -> str | None:
        """The SHA-256 under which the species' model is stored."""
        table = schema.grade_models
        query = select(table.c.sha256).filter_by(species_key=species_key).order_by(table.c.id.desc()).limit(1)
        return self._connection.scalar(query)

    def add_finder(self, species_key: str, sha256: str) -> None:
        """An empty key goes back to the plain finder."""
        self.add_model(_FINDER + species_key, sha256)

    def finder(self, species_key: str) -> str | None:
        return self.model(_FINDER + species_key)
