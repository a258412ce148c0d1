"""Simulated trials, imported from tables as real ones are."""

import csv
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from station.core.lab import Lab
from station.trials.analysis.stability import analysis as ammi
from station.trials.analysis.vigor import analysis as ranking
from station.trials.analysis.vigor.options import VigorOptions
from station.trials.files.columns import Choice
from station.trials.report import stability, stability_json, vigor, vigor_json
from station.trials.workflow import recording, reporting

RATINGS = "Demo vigor ratings"
YIELDS = "Demo variety trial"
Rows = Iterator[list[object]]


def rating_rows(rng: np.random.Generator, blocks: int = 12, entries: int = 25, graders: int = 3) -> Rows:
    """An augmented design with two checks."""
    severity = rng.normal(0, 0.7, graders)
    checks = {"Check 1": 1.0, "Check 2": -0.6}
    yield ["plot", "block", "genotype", "check", "biomass", *(f"Grader {chr(65 + n)}" for n in range(graders))]
    for block in range(blocks):
        soil = rng.normal(0, 0.5)
        lines = {f"L{block * entries + n + 1:03}": rng.normal(0, 1.3) for n in range(entries)}
        for place, name in enumerate(rng.permutation([*lines, *checks]).tolist(), start=1):
            vigor = (lines | checks)[name] + soil + rng.normal(0, 1)
            ratings = 1 + np.digitize(vigor + severity + rng.normal(0, 1, graders), [-3.2, -1.1, 1.0, 2.8])
            biomass = round(max(1.3 + 0.22 * vigor + rng.normal(0, 0.3), 0.05), 2)
            yield [f"{block + 1}-{place:02}", block + 1, name, int(name in checks), biomass, *ratings]


def yield_rows(rng: np.random.Generator, genotypes: int = 14, locations: int = 3, years: int = 2) -> Rows:
    """Three blocks in each environment, and two axes of interaction that spare half of the genotypes."""
    effects = rng.normal(0, 170, genotypes)
    reactions = rng.normal(0, (260, 150), (genotypes, 2))
    reactions[::2] *= 0.1
    yield ["genotype", "check", "location", "year", "block", "yield"]
    for location, climate in enumerate(rng.normal(0, 1, (locations, 2)), start=1):
        for year in range(2024, 2024 + years):
            cells = rng.normal(2300, 350) + effects + reactions @ (climate + rng.normal(0, 0.5, 2))
            for block in (1, 2, 3):
                for index, value in enumerate(cells + rng.normal(0, 60) + rng.normal(0, 170, genotypes)):
                    name = f"Check {index + 1}" if index < 2 else f"Line {index - 1}"
                    yield [name, int(index < 2), f"Site {location}", year, block, round(max(value, 0))]


def write_rows(path: Path, rows: Iterable[Iterable[object]]) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def populate(lab: Lab) -> None:
    rng = np.random.default_rng(3)
    with tempfile.TemporaryDirectory() as scratch:
        for name, scale, rows in ((YIELDS, "", yield_rows(rng)), (RATINGS, "1-5", rating_rows(rng))):
            recording.register(lab, name, scale, simulated=True)
            recording.import_table(lab, name, write_rows(Path(scratch) / "simulated.csv", rows), Choice())


def write_reports(lab: Lab, folder: Path) -> list[Path]:
    rated = recording.load(lab, RATINGS)
    weighed = recording.load(lab, YIELDS)
    ranked = ranking.analyse(rated, VigorOptions())
    placed = ammi.analyse(weighed, ammi.StabilityOptions())
    paths = [folder / "vigor-report.pdf", folder / "stability-report.pdf"]
    made = (lab.settings.lab, lab.clock())
    reporting.save(paths[0], rated, vigor.sections(ranked), vigor_json.document(ranked), *made)
    reporting.save(paths[1], weighed, stability.sections(placed), stability_json.document(placed), *made)
    return paths
