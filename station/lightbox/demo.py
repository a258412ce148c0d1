"""The bench's whole job on the simulated lightbox, by the same workflows as a real one."""

from contextlib import closing

import numpy as np

from calibration.cultivar.training import Recipe
from calibration.lightbox import GREY
from drivers.simulators.lightbox import CARD, CULTIVARS, NAME, RULER, STRANGER, TRAY_SEEDS
from station.core import registering
from station.core.lab import Lab, Progress, part_of
from station.core.records.lots import LotDetails
from station.imaging.histograms import Ellipse
from station.lightbox.workflow import cultivars, purity, references
from station.lightbox.workflow.rig import Rig, open_camera

LOT = "DEMO-4"
COLLECTION = "Simulated castor"
_REFERENCES_PER_CULTIVAR = 30
_TRAYS = 10


def calibrate(rig: Rig) -> None:
    """Calibrate a rig on the simulator, as an operator would: the plain sheet, then the card and ruler."""
    assert rig.simulator is not None
    rig.simulator.cover()
    rig.measure_flat_field()
    rig.simulator.put()
    picture = rig.picture()
    height, width = picture.shape[:2]
    box = np.multiply(CARD, (width, height, width, height)).round().astype(int).tolist()
    ruler_start, ruler_end, ruler_mm = RULER
    rig.calibrate(picture, GREY, box, (ruler_end - ruler_start) * width, ruler_mm)


def set_up(lab: Lab) -> None:
    with closing(open_camera(lab, NAME, frames_per_second=None, rng=np.random.default_rng(3))) as rig:
        calibrate(rig)


def populate(lab: Lab, progress: Progress) -> None:
    """Capture references, train a model on them, and test a lot's purity with it."""
    rng = np.random.default_rng(4)
    ellipse = Ellipse(*lab.settings.camera.ellipse)
    with closing(open_camera(lab, NAME, frames_per_second=None, rng=rng)) as rig:
        assert rig.simulator is not None
        reference_seeds = CULTIVARS * _REFERENCES_PER_CULTIVAR
        for index, cultivar in enumerate(reference_seeds):
            progress(0.55 * index / len(reference_seeds))
            rig.simulator.put([cultivar])
            references.capture(lab, rig, ellipse, COLLECTION, cultivar)
        model = cultivars.train(references.in_collection(lab, COLLECTION), Recipe(), part_of(progress, 0.55, 0.85))

        details = LotDetails(
            "Ricinus communis", CULTIVARS[0], sample="Simulated; no real seeds", received_on=lab.today()
        )
        registering.register(lab, LOT, details, simulated=True)
        purity.start(lab, LOT, cultivars.keep(lab, model, COLLECTION), limit_percent=85)
        run = purity.PurityRun(lab, LOT)
        for tray in range(_TRAYS):
            progress(0.85 + 0.15 * tray / _TRAYS)
            rig.simulator.put(sample_of_lot(rng, TRAY_SEEDS))
            run.capture(rig)


def sample_of_lot(rng: np.random.Generator, seeds: int) -> list[str]:
    """Draw the cultivars of some seeds from the simulated lot, which is 95% its label."""
    kinds: list[str] = rng.choice([*CULTIVARS, STRANGER], seeds, p=[0.95, 0.025, 0.015, 0.01]).tolist()
    return kinds
