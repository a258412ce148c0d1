"""Sample lots on drawn sheets, made by the same workflows as real ones and marked as simulated.

The finished lot has the vote counts and germination totals of the Brachiaria brizantha X-ray study. Which
seed got which grade or outcome, and on which day, is made up.
"""

import tempfile
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import numpy as np

from drivers.simulators.lightbox import NAME
from drivers.simulators.xray import Interior, draw_sheet, export_dicom
from station.app import benches
from station.core import configuration, language, registering
from station.core.lab import Lab, Progress, part_of, unwatched
from station.core.records.lots import LotDetails
from station.germination.workflow import counting, sowing, sowing_maps
from station.lightbox import demo as lightbox
from station.lots.workflow import reporting
from station.trials import demo as trials
from station.xray.workflow import grading, importing, sheets, suggesting
from station.yam import demo as line

FINISHED = "DEMO-1"
COUNT_DUE = "DEMO-2"
TO_GRADE = "DEMO-3"
EVALUATORS = ("Evaluator A", "Evaluator B", "Evaluator C")

_SPECIES = "Brachiaria brizantha"
_SHEET_SEEDS = 50
_EARLIER_LOTS = 6
# For 0 to 3 unsound votes: normal, abnormal, fresh and dead seeds. The fresh ones are viable by tetrazolium.
_OUTCOMES = ((222, 66, 6, 9), (16, 11, 1, 2), (2, 3, 0, 8), (0, 0, 0, 54))


@dataclass(frozen=True)
class _Seed:
    interior: Interior
    grades: list[str]
    outcome: str
    day: int


def open_lab(folder: Path) -> Lab:
    lab = benches.open_lab(folder, "Demo analyst")
    configuration.save(
        lab,
        {
            "": {"language": language.current()},
            "lab": {"name": "Demonstration laboratory"},
            "camera": {"name": NAME, "width": 640, "height": 360, "ellipse": [0.5, 0.5, 0.05, 0.09]},
        },
    )
    lightbox.set_up(lab)
    line.set_up(lab)
    return lab


def populate(lab: Lab, progress: Progress = unwatched) -> None:
    populate_xray(lab, part_of(progress, 0, 0.3))
    populate_others(lab, part_of(progress, 0.3, 1))


def populate_others(lab: Lab, progress: Progress) -> None:
    suggesting.keep(lab, _SPECIES, suggesting.learn_from_lots(lab, _SPECIES, lambda _: progress(0)))
    trials.populate(lab)
    line.populate(lab, part_of(progress, 0, 0.2))
    lightbox.populate(lab, part_of(progress, 0.2, 1))


def populate_xray(lab: Lab, progress: Progress) -> None:
    rng = np.random.default_rng(2)
    seeds = _seeds(rng)
    with tempfile.TemporaryDirectory() as scratch:
        for number in range(1, _EARLIER_LOTS + 1):
            _earlier_lot(lab, number, Path(scratch), np.random.default_rng(number))
            progress(0.4 * number / _EARLIER_LOTS)
        with _earlier(lab, 21) as then:
            _radiograph(then, FINISHED, seeds, Path(scratch), rng, part_of(progress, 0.4, 0.9))
            _grade(then, FINISHED, seeds, Path(scratch) / "simulated-grades.csv")
            sowing.sow(then, FINISHED)
        for day in (7, 14, 21):
            with _earlier(lab, 21 - day) as then:
                _count(then, FINISHED, seeds, day)
        with _earlier(lab, 7) as then:
            _register(then, COUNT_DUE)
            sowing.sow(then, COUNT_DUE, replicates=[100] * 4)
        _radiograph(lab, TO_GRADE, _seeds(rng)[:_SHEET_SEEDS], Path(scratch), rng, unwatched)


def _earlier_lot(lab: Lab, number: int, folder: Path, rng: np.random.Generator) -> None:
    """A small one, long finished, for the forecast to learn from."""
    code = f"PAST-{number}"
    seeds = _seeds(rng)[:_SHEET_SEEDS]
    days_ago = 30 * (_EARLIER_LOTS + 2 - number)
    with _earlier(lab, days_ago) as then:
        _radiograph(then, code, seeds, folder, rng, unwatched)
        _grade(then, code, seeds, folder / "simulated-grades.csv")
        sowing.sow(then, code)
    with _earlier(lab, days_ago - 21) as then:
        for day in (7, 14, 21):
            _count(then, code, seeds, day)


def _earlier(lab: Lab, days: int) -> closing[Lab]:
    return closing(lab.with_clock(lambda: lab.clock() - timedelta(days)))


def write_reports(lab: Lab, folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{FINISHED}-report.{kind}" for kind in ("pdf", "xlsx", "csv", "json")]
    for path in paths:
        reporting.save(lab, FINISHED, path)
    for code in (lightbox.LOT, line.LOT):
        paths.append(folder / f"{code}-report.pdf")
        reporting.save(lab, code, paths[-1])
    paths.append(folder / f"{FINISHED}-sowing-map.pdf")
    sowing_maps.save(lab, FINISHED, paths[-1])
    return paths + trials.write_reports(lab, folder)


def _seeds(rng: np.random.Generator) -> list[_Seed]:
    seeds = []
    for votes, counts in enumerate(_OUTCOMES):
        for outcome in np.repeat(["normal", "abnormal", "fresh", "dead"], counts).tolist():
            sound: Interior = "partially full" if rng.random() < (0.08, 0.7, 1, 1)[votes] else "full"
            unsound: Interior = "empty" if votes == 3 and rng.random() < 0.65 else "damaged"
            grades = rng.permutation([unsound] * votes + [sound] * (3 - votes)).tolist()
            day = int(rng.choice([7, 14, 21], p=[0.42, 0.43, 0.15])) if outcome == "normal" else 21
            seeds.append(_Seed(sound if votes < 2 else unsound, grades, outcome, day))
    return [seeds[index] for index in rng.permutation(len(seeds))]


def _register(lab: Lab, code: str) -> None:
    details = LotDetails(_SPECIES, "Marandu", sample="Simulated; no real seeds", received_on=lab.today())
    registering.register(lab, code, details, simulated=True)


def _radiograph(
    lab: Lab, code: str, seeds: Sequence[_Seed], folder: Path, rng: np.random.Generator, progress: Progress
) -> None:
    _register(lab, code)
    paths: list[Path] = []
    for first in range(0, len(seeds), _SHEET_SEEDS):
        paths.append(folder / f"simulated-{len(paths) + 1}.dcm")
        drawn = draw_sheet([seed.interior for seed in seeds[first : first + _SHEET_SEEDS]], rng)
        paths[-1].write_bytes(export_dicom(drawn.pixels))
    importing.import_files(lab, code, paths, progress)


def _grade(lab: Lab, code: str, seeds: Sequence[_Seed], path: Path) -> None:
    sheets.confirm(lab, code)
    rows: list[list[object]] = [
        ["seed", *EVALUATORS],
        *([number, *seed.grades] for number, seed in enumerate(seeds, 1)),
    ]
    grading.import_table(lab, code, trials.write_rows(path, rows))
    grading.close(lab, code)


def _count(lab: Lab, code: str, seeds: Sequence[_Seed], day: int) -> None:
    for outcome, viable in (("normal", None), ("abnormal", None), ("fresh", True), ("dead", False)):
        numbers = [number for number, seed in enumerate(seeds, 1) if (seed.outcome, seed.day) == (outcome, day)]
        counting.record_outcome(lab, code, numbers, day, outcome)
        counting.record_tetrazolium(lab, code, numbers, viable)
    counting.finish(lab, code, day)
