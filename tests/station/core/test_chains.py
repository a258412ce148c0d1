import json
from dataclasses import asdict

import numpy as np
import pytest

from station.core.statistics import chains


def reference(shared, name):
    folder = shared / f"trials/chain_{name}"
    return np.loadtxt(folder / "data.csv", skiprows=1), json.loads((folder / "expected.json").read_text())["coda"]


@pytest.mark.parametrize("name", ["good", "transient", "sticky", "drift"])
def test_the_classic_tests_match_coda(shared, name):
    draws, coda = reference(shared, name)
    assert chains.spectrum_at_zero(draws) == pytest.approx(coda["spectrum0_ar"]["spec"], rel=1e-6)
    for expected in coda["raftery_lewis"]:
        result = chains.raftery_lewis(draws, expected["q"])
        assert (result.burn_in, result.total, result.n_min) == (
            expected["burn_in"],
            expected["total"],
            expected["n_min"],
        )
        assert float(f"{result.dependence_factor:.3g}") == expected["dependence_factor"]
    assert asdict(chains.heidelberger_welch(draws)) == pytest.approx(coda["heidelberger_welch"], abs=1e-5)


@pytest.mark.parametrize("name", ["good", "transient", "sticky", "drift"])
def test_only_the_good_chain_has_converged(shared, name):
    assert chains.diagnose(reference(shared, name)[0].reshape(2, -1)).converged == (name == "good")


def test_a_constant_chain_has_not_converged():
    assert chains.diagnose(np.ones((4, 4000))) == chains.Diagnosis(None, None, False, None, None)
