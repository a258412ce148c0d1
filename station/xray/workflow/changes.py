"""The changes that the X-ray bench announces, for tests that follow its seeds."""

from dataclasses import dataclass

from station.core.records.database import Transaction
from station.core.records.lots import Lot


@dataclass(frozen=True)
class SheetsAdded:
    """Sheets were added to a lot. Announced within the transaction that imports them."""

    records: Transaction
    lot: Lot
    numbers: list[int]
    notices: list[str]
    """For the operator. A follower may add to them."""


@dataclass(frozen=True)
class SeedsChanged:
    """Seeds were added or removed. Announced within that transaction."""

    records: Transaction
    lot: Lot


@dataclass(frozen=True)
class SeedMoving:
    """A seed's mark is about to be moved. A follower that has results of the seed raises ``refusal``."""

    records: Transaction
    lot: Lot
    seed_id: int
    refusal: Exception


@dataclass(frozen=True)
class GradingClosed:
    """A lot's grading was closed. Announced once that is on disk."""

    code: str
