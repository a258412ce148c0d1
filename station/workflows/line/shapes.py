"""Training yams, shape models, and plans."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from calibration import archive
from calibration.yam import fitting
from calibration.yam.fitting import Options
from calibration.yam.geometry import Yam, cumulative_cm3
from calibration.yam.model import Shape, ShapeModel, UnfitYamError
from drivers.files import read_limited
from languages import tr
from station import SOFTWARE
from station.engines import cut_plan
from station.engines.cut_plan import Order, Plan
from station.errors import InputError, RejectedError
from station.files.yams import read_profiles
from station.records.line import TrainingYam
from station.records.store import sha256, write_whole
from station.reports import formats, line
from station.reports.model import SIMULATED, Report, Section
from station.settings import CutterSettings
from station.text import printable, required
from station.workflows.lab import Lab


@dataclass(frozen=True)
class Planned:
    yam: Yam
    shape: Shape | None = None
    plan: Plan | None = None
    refused: str | None = None

    def document(self) -> dict[str, Any]:
        if self.plan is None:
            return {"yam": self.yam.name, "refused": self.refused, "cuts_mm": [], "pieces_g": []}
        return {"yam": self.yam.name, **vars(self.plan)}


def order_for(
    machine: CutterSettings, target_g: float, neck_target_g: float | None = None, *, fixed: bool = False
) -> Order:
    return Order(target_g, neck_target_g, fixed, machine.kerf_mm, machine.shortest_piece_mm, machine.travel_mm)


def plan(model: ShapeModel, yam: Yam, order: Order) -> Planned:
    try:
        shape = model.shape_of(yam)
        return Planned(yam, shape, cut_plan.plan(yam.length_mm, shape.cumulative_g, order))
    except (UnfitYamError, RejectedError) as error:
        return Planned(yam, refused=str(error))


def fit(yams: Sequence[Yam], options: Options, source: str, *, simulated: bool = False) -> ShapeModel:
    return fitting.fit(yams, options, printable(source), SOFTWARE, simulated=simulated)


def fit_collection(lab: Lab, collection: str, options: Options) -> ShapeModel:
    stored = training(lab, collection)
    return fit(
        [Yam(**each.yam) for each in stored], options, collection, simulated=any(each.simulated for each in stored)
    )


def save_plots(model: ShapeModel, path: Path) -> None:
    report = Report(
        tr("Shape model"),
        model.card.source,
        "",
        "",
        [tr(SIMULATED)] * model.card.simulated,
        [Section(tr("Result"), line.model_blocks(model))],
        vars(model.card),
    )
    write_whole(path, formats.render(report, formats.format_of(path)))


def training_positions(length_mm: float, spacing_mm: int) -> list[float]:
    """Evenly from the thin end, and the last just short of the tip."""
    last = length_mm - 5
    return [*map(float, range(0, int(last - spacing_mm / 3), spacing_mm)), last]


def collections(lab: Lab) -> list[str]:
    with lab.database.reading() as records:
        return records.line.collections()


def training(lab: Lab, collection: str) -> list[TrainingYam]:
    with lab.database.reading() as records:
        return records.line.training(" ".join(collection.split()))


def add_training(lab: Lab, collection: str, yams: Sequence[Yam], *, simulated: bool = False) -> int:
    """All or none."""
    collection = required(collection, tr("name of the training set"))
    with lab.database.writing(lab.stamp()) as records:
        known = [each.yam for each in records.line.training(collection)]
        for yam in yams:
            fitting.check_yam(yam)
            if vars(yam) in known:
                raise InputError(
                    tr(
                        "The set {collection!r} has the yam {name!r} already. Nothing was added.",
                        collection=collection,
                        name=yam.name,
                    )
                )
        records.line.add_training(collection, list(map(vars, yams)), simulated=simulated)
    return len(yams)


def import_training(lab: Lab, collection: str, path: Path) -> int:
    return add_training(lab, collection, read_profiles(path, lab.settings.tables.code_page))


def withdraw_training(lab: Lab, row_id: int) -> None:
    with lab.database.writing(lab.stamp()) as records:
        records.line.withdraw_training(row_id)


def read_model(path: Path) -> ShapeModel:
    return ShapeModel.from_bytes(read_limited(path, archive.MAX_BYTES, tr("It is no shape model.")), str(path))


def write_model(model: ShapeModel, path: Path) -> None:
    write_whole(path, model.to_bytes())


def keep(lab: Lab, model: ShapeModel) -> str:
    """Adds it to the lab's models, and returns its name there."""
    data = model.to_bytes()
    with lab.database.writing(lab.stamp()) as records:
        known = {key: name for name, key in records.line.models().items()}
        if sha256(data) not in known:
            known[sha256(data)] = f"{len(known) + 1}: {model.card.source}, {model.card.method}"
            records.line.add_model(known[sha256(data)], lab.models.put(data))
    return known[sha256(data)]


def kept(lab: Lab) -> list[str]:
    with lab.database.reading() as records:
        return list(records.line.models())


def typical_cuts(lab: Lab) -> list[float]:
    """Eight pieces from an average yam of the newest model, for a dry run."""
    if not (names := kept(lab)):
        raise InputError(tr("There is no shape model to take a plan from. Fit one first."))
    model = load(lab, names[0])
    length = float(np.exp(model.card.log_length[0]))
    weights = cumulative_cm3(np.array([1, length]) @ model.unweighed.coefficients, length)
    return cut_plan.plan(length, weights, order_for(lab.settings.cutter, max(weights[-1] / 8, 1))).cuts_mm


def load(lab: Lab, name: str) -> ShapeModel:
    with lab.database.reading() as records:
        key = records.line.models()[name]
    return ShapeModel.from_bytes(
        lab.models.get(key, tr("the model {name}", name=name)), tr("The model {name}", name=name)
    )
