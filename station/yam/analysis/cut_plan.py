"""Where to cut a yam, given how its weight is spread along it."""

from dataclasses import dataclass

import numpy as np

from station.core.errors import InputError, RejectedError
from station.core.language import tr

MOST_PIECES = 200
_OFFCUT_SHARE = 0.9
"""In a fixed plan, a last part with less than this share of its target is an offcut."""
_ROUNDING_MM = 0.01
"""Cuts are rounded to this, so a piece is planned that much longer than the shortest allowed."""
_KERF_ITERATIONS = 6


@dataclass(frozen=True)
class Order:
    """The pieces that are asked for, and the cutter's limits on them."""

    target_g: float
    neck_target_g: float | None = None
    """Of the piece at the thin end, if it is to differ."""
    fixed: bool = False
    """Pieces of exactly the target and an offcut, in place of even pieces with no remnant."""
    kerf_mm: float = 0
    shortest_mm: float = 0
    travel_mm: float = float("inf")

    def __post_init__(self) -> None:
        for target in (self.target_g, self.neck_target_g):
            if target is not None and not 1 <= target <= 100_000:
                raise InputError(tr("{target:g} g is no piece weight. Give a target of 1 g or more.", target=target))

    @property
    def first_target_g(self) -> float:
        return self.neck_target_g or self.target_g


@dataclass(frozen=True)
class Plan:
    """Where to cut one yam, from its thin end, and the weights that are predicted."""

    cuts_mm: list[float]
    """The middle of each kerf."""
    pieces_g: list[float]
    offcut_g: float
    kerf_g: float


def plan(length_mm: float, cumulative_g: np.ndarray, order: Order) -> Plan:
    """Plan a yam's cuts, or raise ``RejectedError`` where the machine cannot make them.

    ``cumulative_g`` is the weight from the thin end up to each of a row of evenly spaced nodes.
    """
    nodes = np.linspace(0, length_mm, len(cumulative_g))
    total_g = float(cumulative_g[-1])
    if total_g / order.target_g > MOST_PIECES:
        raise RejectedError(
            tr("It would give more than {most_pieces} pieces. Check the target.", most_pieces=MOST_PIECES)
        )

    place_cuts = _fixed_cuts if order.fixed else _even_cuts
    cuts = place_cuts(nodes, cumulative_g, order).round(2)
    if cuts.size and cuts[-1] > order.travel_mm:
        raise RejectedError(
            tr(
                "It needs a cut at {cuts:.0f} mm, beyond the machine's {travel_mm:g} mm.",
                cuts=cuts[-1],
                travel_mm=order.travel_mm,
            )
        )

    starts, ends = _part_bounds(cuts, length_mm, order.kerf_mm)
    parts_g = np.interp(ends, nodes, cumulative_g) - np.interp(starts, nodes, cumulative_g)
    kerf_g = max(total_g - float(parts_g.sum()), 0) if order.kerf_mm else 0.0
    last_target_g = order.target_g if cuts.size else order.first_target_g
    if order.fixed and parts_g[-1] < _OFFCUT_SHARE * last_target_g:
        return Plan(cuts_mm=cuts.tolist(), pieces_g=parts_g[:-1].tolist(), offcut_g=float(parts_g[-1]), kerf_g=kerf_g)
    return Plan(cuts_mm=cuts.tolist(), pieces_g=parts_g.tolist(), offcut_g=0.0, kerf_g=kerf_g)


def _part_bounds(cuts: np.ndarray, length_mm: float, kerf_mm: float) -> tuple[np.ndarray, np.ndarray]:
    """Where each part starts and ends, between the kerfs."""
    return np.append(0, cuts + kerf_mm / 2), np.append(cuts - kerf_mm / 2, length_mm)


def _even_cuts(nodes: np.ndarray, cumulative_g: np.ndarray, order: Order) -> np.ndarray:
    """Cuts by which all pieces miss their targets by the same share. Where one would be too short, there are fewer."""
    length_mm = nodes[-1]
    total_g = cumulative_g[-1]
    mean_kerf_g = order.kerf_mm * total_g / length_mm
    nearest_count = int((total_g - order.first_target_g) / (order.target_g + mean_kerf_g) + 0.5)
    for count in range(nearest_count, 0, -1):
        cuts = _spread_cuts(nodes, cumulative_g, order, count)
        starts, ends = _part_bounds(cuts, length_mm, order.kerf_mm)
        if (ends - starts).min() >= order.shortest_mm + _ROUNDING_MM:
            return cuts
    return np.zeros(0)


def _spread_cuts(nodes: np.ndarray, cumulative_g: np.ndarray, order: Order, count: int) -> np.ndarray:
    """So many cuts that share the weight out in proportion to the targets.

    What a kerf takes depends on where it lies, and moves the cuts in turn, so this is a fixed-point iteration.
    """
    targets_before_cut = order.first_target_g + order.target_g * np.arange(count)
    shares = targets_before_cut / (order.first_target_g + order.target_g * count)
    half_kerf = order.kerf_mm / 2
    kerfs_g = np.zeros(count)
    for _ in range(_KERF_ITERATIONS if half_kerf else 1):
        in_pieces_g = cumulative_g[-1] - kerfs_g.sum()
        before_cut_g = shares * in_pieces_g + kerfs_g.cumsum() - kerfs_g / 2
        cuts = np.interp(before_cut_g, cumulative_g, nodes)
        kerfs_g = np.interp(cuts + half_kerf, nodes, cumulative_g) - np.interp(cuts - half_kerf, nodes, cumulative_g)
    return cuts


def _fixed_cuts(nodes: np.ndarray, cumulative_g: np.ndarray, order: Order) -> np.ndarray:
    """Cuts that give each piece its target, from the thin end on.

    A piece is made longer where it would be too short, and an end too short to cut off stays on the last.
    """
    cuts: list[float] = []
    start_mm = 0.0
    target_g = order.first_target_g
    while True:
        before_start_g = np.interp(start_mm, nodes, cumulative_g)
        end_mm = float(np.interp(before_start_g + target_g, cumulative_g, nodes))
        end_mm = max(end_mm, start_mm + order.shortest_mm + _ROUNDING_MM)
        start_mm = end_mm + order.kerf_mm
        if nodes[-1] - start_mm < order.shortest_mm + _ROUNDING_MM:
            return np.array(cuts)
        cuts.append(end_mm + order.kerf_mm / 2)
        target_g = order.target_g
