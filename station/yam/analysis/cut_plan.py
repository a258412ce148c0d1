"""Where to cut a yam, given how its weight is spread along it."""

from dataclasses import dataclass

import numpy as np

from station.core.errors import InputError, RejectedError
from station.core.language import tr

MOST_PIECES = 200


@dataclass(frozen=True)
class Order:
    target_g: float
    neck_target_g: float | None = None
    fixed: bool = False
    """Pieces of exactly the target and an offcut, in place of even pieces with no remnant."""
    kerf_mm: float = 0
    shortest_mm: float = 0
    travel_mm: float = float("inf")

    def __post_init__(self) -> None:
        for target in (self.target_g, self.neck_target_g):
            if target is not None and not 1 <= target <= 100_000:
                raise InputError(tr("{target:g} g is no piece weight. Give a target of 1 g or more.", target=target))


@dataclass(frozen=True)
class Plan:
    cuts_mm: list[float]
    """The middle of each kerf."""
    pieces_g: list[float]
    offcut_g: float
    kerf_g: float


def plan(length_mm: float, cumulative_g: np.ndarray, order: Order) -> Plan:
    """``cumulative_g`` is at even nodes from the thin end. Raises ``RejectedError`` where the machine cannot do it."""
    nodes = np.linspace(0, length_mm, len(cumulative_g))
    whole = float(cumulative_g[-1])
    if whole / order.target_g > MOST_PIECES:
        raise RejectedError(
            tr("It would give more than {most_pieces} pieces. Check the target.", most_pieces=MOST_PIECES)
        )
    cuts = (_fixed if order.fixed else _even)(nodes, cumulative_g, order).round(2)
    if cuts.size and cuts[-1] > order.travel_mm:
        raise RejectedError(
            tr(
                "It needs a cut at {cuts:.0f} mm, beyond the machine's {travel_mm:g} mm.",
                cuts=cuts[-1],
                travel_mm=order.travel_mm,
            )
        )
    parts = np.interp(np.append(cuts - order.kerf_mm / 2, length_mm), nodes, cumulative_g)
    parts -= np.interp(np.append(0, cuts + order.kerf_mm / 2), nodes, cumulative_g)
    lost = max(whole - float(parts.sum()), 0) if order.kerf_mm else 0.0
    last_target = order.target_g if cuts.size else order.neck_target_g or order.target_g
    if order.fixed and parts[-1] < 0.9 * last_target:
        return Plan(cuts.tolist(), parts[:-1].tolist(), float(parts[-1]), lost)
    return Plan(cuts.tolist(), parts.tolist(), 0.0, lost)


def _even(nodes: np.ndarray, cumulative: np.ndarray, order: Order) -> np.ndarray:
    """All pieces miss their targets by the same share. Where one would be too short, there are fewer."""
    neck = order.neck_target_g or order.target_g
    half = order.kerf_mm / 2
    kerf_g = order.kerf_mm * cumulative[-1] / nodes[-1]
    for count in range(int((cumulative[-1] - neck) / (order.target_g + kerf_g) + 0.5), 0, -1):
        shares = (neck + order.target_g * np.arange(count)) / (neck + order.target_g * count)
        lost = np.zeros(count)
        for _ in range(6 if half else 1):
            cuts = np.interp(shares * (cumulative[-1] - lost.sum()) + lost.cumsum() - lost / 2, cumulative, nodes)
            lost = np.interp(cuts + half, nodes, cumulative) - np.interp(cuts - half, nodes, cumulative)
        if (np.append(cuts - half, nodes[-1]) - np.append(0, cuts + half)).min() >= order.shortest_mm + 0.01:
            return cuts
    return np.zeros(0)


def _fixed(nodes: np.ndarray, cumulative: np.ndarray, order: Order) -> np.ndarray:
    """A piece is made longer where it would be too short, and an end too short to cut off stays on the last."""
    cuts: list[float] = []
    start = 0.0
    target = order.neck_target_g or order.target_g
    while True:
        end = float(np.interp(np.interp(start, nodes, cumulative) + target, cumulative, nodes))
        end = max(end, start + order.shortest_mm + 0.01)
        start = end + order.kerf_mm
        target = order.target_g
        if nodes[-1] - start < order.shortest_mm + 0.01:
            return np.array(cuts)
        cuts.append(end + order.kerf_mm / 2)
