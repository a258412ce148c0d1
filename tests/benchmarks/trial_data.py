"""The reference trials, for the benchmarks and the tests."""

from functools import cache
from pathlib import Path

from station.core.tables.account import Reader
from station.trials.files.columns import Choice, open_sheet
from station.trials.files.observations import read_trial

DATA = Path(__file__).resolve().parents[3] / "shared/data/trials"


def read(path):
    return read_trial(open_sheet(path, Reader("cp1252"), Choice()), None)


@cache
def load(name):
    return read(DATA / name / "data.csv")
