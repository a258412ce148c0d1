"""Shape models: fitting them, their files, and those that the lab keeps."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from calibration import archive
from calibration.yam import fitting, screening
from calibration.yam.fitting import ShapeOptions
from calibration.yam.geometry import Yam, cumulative_cm3
from calibration.yam.model import ShapeModel
from calibration.yam.screening import Suspect
from drivers.files import read_limited
from station import SOFTWARE
from station.core.errors import InputError
from station.core.lab import Lab
from station.core.language import tr
from station.core.records.outputs import write_output
from station.core.records.store import sha256
from station.core.reports import formats
from station.core.reports.model import SIMULATED, Report, Section
from station.core.text import printable
from station.yam.analysis import cut_plan
from station.yam.records.line import LineRecords
from station.yam.report import line, training_yams
from station.yam.workflow.planning import order_for
from station.yam.workflow.training import TrainingSet


def fit(yams: Sequence[Yam], options: ShapeOptions, source: str, *, simulated: bool = False) -> ShapeModel:
    return fitting.fit(yams, options, printable(source), SOFTWARE, simulated=simulated)


def fit_set(chosen: TrainingSet, options: ShapeOptions, *, keep_suspects: bool = False) -> ShapeModel:
    yams = chosen.yams if keep_suspects else screening.leave_out(chosen.yams, chosen.suspects)
    return fit(yams, options, chosen.name, simulated=any(each.simulated for each in chosen.stored))


def save_plots(model: ShapeModel, yams: Sequence[Yam], suspects: Sequence[Suspect], path: Path, *, kept: bool) -> None:
    sections = [Section(tr("Result"), line.model_blocks(model))]
    if suspects:
        sections.append(Section(tr("Out of line"), training_yams.suspect_blocks(yams, suspects, kept=kept)))
    report = Report(
        title=tr("Shape model"),
        identifier=model.card.source,
        lab_name="",
        lab_address="",
        marks=[tr(SIMULATED)] * model.card.simulated,
        sections=sections,
        data=vars(model.card),
    )
    write_output(path, formats.render(report, formats.format_of(path)))


def read_model(path: Path) -> ShapeModel:
    return ShapeModel.from_bytes(read_limited(path, archive.MAX_BYTES, tr("It is no shape model.")), str(path))


def write_model(model: ShapeModel, path: Path) -> None:
    write_output(path, model.to_bytes())


def keep(lab: Lab, model: ShapeModel) -> str:
    """Adds it to the lab's models, and returns its name there."""
    data = model.to_bytes()
    with lab.database.writing(lab.stamp()) as records:
        known = {key: name for name, key in LineRecords(records).models().items()}
        if sha256(data) not in known:
            known[sha256(data)] = f"{len(known) + 1}: {model.card.source}, {model.card.method}"
            LineRecords(records).add_model(known[sha256(data)], lab.models.put(data))
    return known[sha256(data)]


def kept(lab: Lab) -> list[str]:
    with lab.database.reading() as records:
        return list(LineRecords(records).models())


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
        key = LineRecords(records).models()[name]
    return ShapeModel.from_bytes(
        lab.models.get(key, tr("the model {name}", name=name)), tr("The model {name}", name=name)
    )
