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
from station.yam.report import training_yams
from station.yam.report.shape_model import model_blocks
from station.yam.workflow.planning import order_for
from station.yam.workflow.training import TrainingSet


def fit(yams: Sequence[Yam], options: ShapeOptions, source: str, *, simulated: bool = False) -> ShapeModel:
    return fitting.fit(yams, options, printable(source), SOFTWARE, simulated=simulated)


def fit_set(chosen: TrainingSet, options: ShapeOptions, *, keep_suspects: bool = False) -> ShapeModel:
    yams = chosen.yams if keep_suspects else screening.leave_out(chosen.yams, chosen.suspects)
    return fit(yams, options, chosen.name, simulated=any(each.simulated for each in chosen.stored))


def save_plots(model: ShapeModel, yams: Sequence[Yam], suspects: Sequence[Suspect], path: Path, *, kept: bool) -> None:
    sections = [Section(tr("Result"), model_blocks(model))]
    if suspects:
        sections.append(Section(tr("Out of line"), training_yams.suspect_blocks(yams, suspects, kept=kept)))
    report = Report(
        title=tr("Shape model"),
        identifier=model.card.source,
        lab_name="",
        lab_address="",
        marks=[tr(SIMULATED)] if model.card.simulated else [],
        sections=sections,
        data=vars(model.card),
    )
    write_output(path, formats.render(report, formats.format_of(path)))


def read_model(path: Path) -> ShapeModel:
    return ShapeModel.from_bytes(read_limited(path, archive.MAX_BYTES, tr("It is no shape model.")), str(path))


def write_model(model: ShapeModel, path: Path) -> None:
    write_output(path, model.to_bytes())


def keep(lab: Lab, model: ShapeModel) -> str:
    """Add a model to the lab's, unless it is there already, and return its name there."""
    data = model.to_bytes()
    key = sha256(data)
    with lab.database.writing(lab.stamp()) as records:
        names = {its_key: name for name, its_key in LineRecords(records).models().items()}
        if key not in names:
            names[key] = f"{len(names) + 1}: {model.card.source}, {model.card.method}"
            LineRecords(records).add_model(names[key], lab.models.put(data))
    return names[key]


def kept(lab: Lab) -> list[str]:
    """The names of the lab's models, newest first."""
    with lab.database.reading() as records:
        return list(LineRecords(records).models())


def typical_cuts(lab: Lab) -> list[float]:
    """The cuts for eight pieces from an average yam of the newest model, for a dry run."""
    names = kept(lab)
    if not names:
        raise InputError(tr("There is no shape model to take a plan from. Fit one first."))
    model = load(lab, names[0])
    length_mm = model.card.typical_length_mm
    mean_shape = np.array([1, length_mm]) @ model.unweighed.coefficients
    cumulative_g = cumulative_cm3(mean_shape, length_mm)  # At the density of water, which moves no cut.
    order = order_for(lab.settings.cutter, max(cumulative_g[-1] / 8, 1))
    return cut_plan.plan(length_mm, cumulative_g, order).cuts_mm


def load(lab: Lab, name: str) -> ShapeModel:
    with lab.database.reading() as records:
        key = LineRecords(records).models()[name]
    data = lab.models.get(key, tr("the model {name}", name=name))
    return ShapeModel.from_bytes(data, tr("The model {name}", name=name))
