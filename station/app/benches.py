"""The tests that a lot can have, and opening a lab that has them."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path

import station.trials.records.schema  # noqa: F401  Trials have no lot, but their tables are copied with the others.
from station.core.lab import Lab
from station.core.lot_test import AnyLotTest
from station.germination.lot_test import GerminationLotTest
from station.lightbox.lot_test import PurityLotTest
from station.xray.lot_test import XrayLotTest
from station.yam.lot_test import YamLotTest

LOT_TESTS: tuple[AnyLotTest, ...] = (PurityLotTest(), YamLotTest(), GerminationLotTest(), XrayLotTest())
"""In the order of the report."""


def open_lab(folder: Path, operator: str | None = None, clock: Callable[[], datetime] = datetime.now) -> Lab:
    return Lab(folder, LOT_TESTS, operator, clock)
