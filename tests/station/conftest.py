from contextlib import closing
from datetime import datetime, timedelta

import numpy as np
import pytest

from calibration.yam.fitting import Options
from calibration.yam.geometry import Yam
from drivers.simulators.gauges import SimulatedYam
from drivers.simulators.lightbox import NAME
from drivers.simulators.xray import draw_sheet, export_dicom
from station.records.lots import LotDetails
from station.workflows import configuration, importing, lots
from station.workflows.lab import Lab
from station.workflows.lightbox.demo import calibrate
from station.workflows.lightbox.rig import open_camera
from station.workflows.line import shapes


class Clock:
    def __init__(self):
        self.now = datetime(2026, 3, 2, 9)

    def __call__(self):
        self.now += timedelta(seconds=1)
        return self.now

    def skip(self, days):
        self.now += timedelta(days)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def lab(data_folder, clock):
    """With the lot L1 registered."""
    with closing(Lab(data_folder, "Analyst", clock)) as opened:
        lots.register(opened, "L1", LotDetails("Brachiaria brizantha"))
        yield opened


@pytest.fixture(scope="session")
def exports(tmp_path_factory):
    """Three simulated sheets of two rows of five seeds."""
    folder, rng = tmp_path_factory.mktemp("exports"), np.random.default_rng(5)
    paths = [folder / f"sheet-{number}.dcm" for number in (1, 2, 3)]
    for path in paths:
        path.write_bytes(export_dicom(draw_sheet(["full"] * 8 + ["damaged", "empty"], rng, columns=5).pixels))
    return paths


@pytest.fixture
def xrayed(lab, exports):
    """The lab, with seeds 1 to 20 on two unconfirmed sheets of L1."""
    importing.import_files(lab, "L1", exports[:2])
    return lab


@pytest.fixture
def table(tmp_path):
    def write(*lines, name="table.csv", encoding="utf-8"):
        (tmp_path / name).write_text("\n".join(lines) + "\n", encoding=encoding)
        return tmp_path / name

    return write


@pytest.fixture
def three_evaluators(table):
    """Seeds 10 and 20 are empty, and only C calls seed 9 damaged."""
    grades = {9: "full,partially full,damaged", 10: "empty,empty,empty", 20: "empty,empty,empty"}
    return table("seed,A,B,C", *(f"{n},{grades.get(n, 'full,full,full')}" for n in range(1, 21)), name="grades.csv")


@pytest.fixture
def rig(lab):
    """The simulated lightbox, calibrated."""
    configuration.save(lab, {"camera": {"width": 640, "height": 360, "ellipse": [0.5, 0.5, 0.05, 0.09]}})
    with closing(open_camera(lab, NAME, frames_per_second=None, rng=np.random.default_rng(0))) as opened:
        calibrate(opened)
        yield opened


@pytest.fixture(scope="session")
def rice(shared):
    """The real photographs of each variety."""
    return {folder.name: sorted(folder.iterdir()) for folder in sorted((shared / "photos/rice").iterdir())}


@pytest.fixture
def folder_of(tmp_path):
    """Links files into folders, given by their paths within one."""

    def link(name, folders):
        for folder, paths in folders.items():
            (tmp_path / name / folder).mkdir(parents=True, exist_ok=True)
            for path in paths:
                (tmp_path / name / folder / path.name).symlink_to(path)
        return tmp_path / name

    return link


@pytest.fixture(scope="session")
def yams():
    """Forty simulated ones, each measured every 25 mm."""
    rng, made = np.random.default_rng(1), []
    for number in range(40):
        yam = SimulatedYam(rng)
        positions = shapes.training_positions(yam.length_mm, 25)
        made.append(Yam(f"y{number}", yam.length_mm, yam.weight_g, positions, list(map(yam.diameter_at, positions))))
    return made


@pytest.fixture(scope="session")
def shape_model(yams):
    return shapes.fit(yams, Options(), "Test yams")
