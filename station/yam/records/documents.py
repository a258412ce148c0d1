"""The JSON documents in a yam's row: its plan, and the run in which it was cut.

They are plain dataclasses, and not pydantic models, so that a number is read back just as it was stored.
"""

from dataclasses import dataclass
from typing import Any, Self


@dataclass(frozen=True)
class StoredPlan:
    """Where a yam was to be cut, and the weights that were predicted."""

    cuts_mm: list[float]
    pieces_g: list[float]
    offcut_g: float
    kerf_g: float


@dataclass(frozen=True)
class StoredOrder:
    """The pieces that were asked for, and the cutter's limits on them."""

    target_g: float
    neck_target_g: float | None
    fixed: bool
    kerf_mm: float
    shortest_mm: float
    travel_mm: float


@dataclass(frozen=True)
class CommissioningSummary:
    """Who commissioned the cutter and when, and where a yam lay on it."""

    recorded_at: str
    recorded_by: str
    zero_mm: float
    reversed: bool


@dataclass(frozen=True, kw_only=True)
class StoredRun:
    """The model, order, cutter and software under which a yam was cut."""

    model: str
    """Its name in the lab."""
    model_sha256: str
    piece_error: float
    """The model's cross-validated relative error of a piece's weight."""
    order: StoredOrder
    cutter: dict[str, str | float | bool | None]
    """Its settings by name, as that release had them."""
    commissioning: CommissioningSummary | None
    """None for a simulator that was not commissioned, and in rows of the first release."""
    software: str

    @classmethod
    def from_json(cls, document: dict[str, Any]) -> Self:
        commissioning = document.get("commissioning")
        return cls(
            model=document["model"],
            model_sha256=document["model_sha256"],
            piece_error=document["piece_error"],
            order=StoredOrder(**document["order"]),
            cutter=document["cutter"],
            commissioning=CommissioningSummary(**commissioning) if commissioning else None,
            software=document["software"],
        )
