"""From a yam's measurements to its cut plan, or to the reason why it has none."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from calibration.yam import slips
from calibration.yam.geometry import Yam
from calibration.yam.model import Shape, ShapeModel, UnfitYamError
from calibration.yam.slips import Measurement, Slip
from station.core.errors import InputError, RejectedError
from station.core.language import figure, shown_text, tr
from station.core.reports.model import Table
from station.core.settings.devices import CutterSettings
from station.yam.analysis import cut_plan
from station.yam.analysis.cut_plan import Order, Plan


@dataclass(frozen=True, eq=False)
class Planned:
    """A yam with its plan, or with the reason that it is refused."""

    yam: Yam
    shape: Shape | None = None
    plan: Plan | None = None
    refused: str | None = None
    slip: Slip | None = None
    """Where the reason is a doubt that measuring again can settle."""

    def document(self) -> dict[str, Any]:
        if self.plan is None:
            return {"yam": self.yam.name, "refused": self.refused, "cuts_mm": [], "pieces_g": []}
        return {"yam": self.yam.name, **vars(self.plan)}


def order_for(
    machine: CutterSettings, target_g: float, neck_target_g: float | None = None, *, fixed: bool = False
) -> Order:
    return Order(
        target_g=target_g,
        neck_target_g=neck_target_g,
        fixed=fixed,
        kerf_mm=machine.kerf_mm,
        shortest_mm=machine.shortest_piece_mm,
        travel_mm=machine.travel_mm,
    )


def plan(model: ShapeModel, yam: Yam, order: Order) -> Planned:
    """Plan one yam, or refuse it. Its measurements are taken on trust, with no search for slips."""
    try:
        shape = model.shape_of(yam)
        return Planned(yam, shape, cut_plan.plan(yam.length_mm, shape.cumulative_g, order))
    except (UnfitYamError, RejectedError) as error:
        return Planned(yam, refused=shown_text(error))


def plan_table(
    model: ShapeModel, yams: Sequence[Yam], order: Order, measured_again: Collection[str] = ()
) -> list[Planned]:
    """Plan a table's yams. A table cannot be asked again, so a likely slip is refused, unless it was measured again."""
    unknown_names = sorted(set(measured_again) - {yam.name for yam in yams})
    if unknown_names:
        raise InputError(tr("The table has no yam {name!r}. Check --measured-again.", name=unknown_names[0]))
    plans = []
    for previous, yam in zip([None, *yams], yams, strict=False):
        slip = None if yam.name in measured_again else next(slips.find(model, yam, previous), None)
        if slip is None:
            plans.append(plan(model, yam, order))
        else:
            reason = tr(
                "{doubt} Measure it again. If it was right, name it as measured again (--measured-again).",
                doubt=slip.text,
            )
            plans.append(Planned(yam, refused=reason, slip=slip))
    return plans


class Planner:
    """The planner of yams as an operator measures them. A likely slip is questioned, and stands if it is repeated."""

    def __init__(self, model: ShapeModel, order: Order) -> None:
        self.model = model
        self._order = order
        self._previous: Yam | None = None
        self._questioned: dict[frozenset[Measurement], Yam] = {}

    def plan(self, yam: Yam) -> Planned:
        for slip in slips.find(self.model, yam, self._previous):
            first = self._questioned.get(slip.doubted)
            if first is None or not slips.agree(first, yam):
                self._questioned[slip.doubted] = yam
                return Planned(yam, refused=shown_text(slip.text), slip=slip)
        return plan(self.model, yam, self._order)

    def move_on(self, done: Yam) -> None:
        """Note that this yam was started or set aside, so that what is measured next is another."""
        self._previous = done
        self._questioned = {}


def describe(planned: Planned) -> str:
    if planned.plan is None:
        return tr("Refused. {refused}", refused=planned.refused)
    cuts = _listed(planned.plan.cuts_mm)
    pieces = _listed(planned.plan.pieces_g)
    return tr("Cuts at {cuts} mm. Predicted pieces {pieces} g.", cuts=cuts, pieces=pieces)


def _listed(values: Sequence[float]) -> str:
    return ", ".join(figure(value, ".0f") for value in values) or tr("none")


def as_table(plans: Sequence[Planned]) -> Table:
    return Table(tr("Plans"), [tr("Yam"), tr("Plan")], [[planned.yam.name, describe(planned)] for planned in plans])
