"""Endless work for a process that is going to be killed. Each job yields what it confirms."""

import math
from itertools import count

import matplotlib.backends.backend_agg  # Loaded once, before the forks.
import matplotlib.figure  # noqa: F401
import numpy as np

from drivers.simulators.gauges import SimulatedYam
from drivers.simulators.grbl.controller import SimulatedGrbl
from drivers.simulators.lightbox import CULTIVARS, NAME
from drivers.simulators.xray import draw_sheet, export_dicom
from station.app.benches import open_lab
from station.imaging.histograms import Ellipse
from station.lightbox.workflow import references
from station.lightbox.workflow.rig import open_camera
from station.lots.workflow import correcting, reporting
from station.xray.workflow import grading, importing, sheets
from station.xray.workflow import results as xray_results
from station.yam.analysis.cut_plan import Order
from station.yam.workflow import planning, shapes, tally
from tests.line_rig import Rig


def import_sheets(lab, turn, rng):
    yield "ready"
    for number in count():
        path = lab.folder.parent / f"{turn}-{number}.dcm"
        path.write_bytes(export_dicom(draw_sheet(["full"] * 10, rng, columns=5).pixels))
        importing.import_files(lab, "L1", [path])
        yield path.name, 10


def grade(lab, turn, rng):
    session = grading.Session(lab, "L1", f"Evaluator {turn}")
    yield "ready"
    while True:
        if session.current is None:
            session = grading.Session(lab, "L1", f"{session.evaluator} again")
        seed = session.current[1]
        given = str(rng.choice(list(session.scheme)))
        session.grade(seed.id, given)
        yield session.evaluator, seed.number, given


def capture(lab, turn, rng):
    rig = open_camera(lab, NAME, frames_per_second=None, rng=rng)
    yield "ready"
    for number in count():
        rig.simulator.put([CULTIVARS[0]])
        references.capture(lab, rig, Ellipse(*lab.settings.camera.ellipse), "Set", CULTIVARS[0], f"{turn}-{number}")
        yield f"{turn}-{number}"


def cut(lab, turn, rng):
    model = shapes.load(lab, shapes.kept(lab)[0])
    if tally.current(lab, "L1").unknown:
        tally.resolve(lab, "L1", cut=False)
    rig = Rig(lab, "grbl")
    rig.device = SimulatedGrbl()
    rig.clock.limit = math.inf
    rig.make_line(model).home()
    yield "ready"
    for number in count():
        yam = SimulatedYam(rng)
        diameters = list(map(yam.diameter_at, model.card.key_positions_mm))
        measured = model.at_keys(f"{turn}-{number}", yam.length_mm, yam.weight_g, diameters)
        if (planned := planning.plan(model, measured, Order(150, travel_mm=800))).plan:
            rig.cut(planned)
            yield planned.yam.name, len(planned.plan.cuts_mm)


def report(lab, turn, rng):
    yield "ready"
    for number in count():
        correcting.correct(lab, "L1", customer=f"{turn}-{number}")
        yield reporting.issue(lab, "L1").files["pdf"]


JOBS = {
    "importing": (
        import_sheets,
        lambda lab: {(each.sheet.file_name, len(each.seeds)) for each in sheets.of_lot(lab, "L1")},
    ),
    "grading": (grade, lambda lab: {(g.evaluator, g.number, g.grade) for g in xray_results.of_lot(lab, "L1").grades}),
    "capturing": (capture, lambda lab: {each.origin for each in references.captured(lab, "Set")}),
    "cutting": (cut, lambda lab: {(entry.yam.name, entry.strokes) for entry in tally.current(lab, "L1").cut}),
    "reporting": (report, lambda lab: {each.files["pdf"] for each in reporting.reports(lab, "L1").issued}),
}
"""Each with what the records hold of it."""


def work(job, folder, turn, pipe):
    for confirmed in JOBS[job][0](open_lab(folder), turn, np.random.default_rng(100 + turn)):
        pipe.send(confirmed)
