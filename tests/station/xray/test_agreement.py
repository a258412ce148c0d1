import csv
import json

import numpy as np
import pytest

from station.xray.analysis import agreement
from station.xray.analysis.votes import NO_VOTE


def reference(shared, name):
    expected = json.loads((shared / "raters/expected.json").read_text())[name]
    with (shared / f"raters/{name}.csv").open() as file:
        rows = sorted(csv.DictReader(file), key=lambda row: (int(row["seed"]), row["evaluator"]))
    votes = np.array([int(row["grade"]) == expected["positive_grade"] for row in rows], int)
    return votes.reshape(expected["seeds"], -1), expected["computed"]


@pytest.mark.parametrize("name", ["carcinoma", "caries"])
def test_kappa_and_latent_classes_match_the_reference(shared, name):
    votes, expected = reference(shared, name)
    assert agreement.fleiss_kappa(votes) == pytest.approx(expected["fleiss_kappa"], abs=1e-5)
    fit = agreement.expectation_maximisation(agreement.VotePatterns(votes), iterations=1000)
    two_class = expected["two_class"]
    assert fit.unsound_share == pytest.approx(two_class["prevalence"], abs=1e-3)
    assert fit.sensitivity == pytest.approx(list(two_class["sensitivity"].values()), abs=1e-3)
    assert fit.specificity == pytest.approx(list(two_class["specificity"].values()), abs=1e-3)


def test_on_a_large_set_the_posterior_agrees_with_maximum_likelihood(shared):
    votes, expected = reference(shared, "caries")
    accuracy = agreement.evaluator_accuracy(votes, np.random.default_rng(0))
    for rate in ("sensitivity", "specificity"):
        likeliest = list(expected["two_class"][rate].values())
        assert [getattr(one, rate).mean for one in accuracy] == pytest.approx(likeliest, abs=0.005)


def test_a_lenient_evaluator_is_found_despite_gaps():
    rng = np.random.default_rng(0)
    unsound = rng.random((1500, 1)) < 0.3
    sensitivity = np.array([0.95, 0.9, 0.9, 0.4])
    votes = (rng.random((1500, 4)) < np.where(unsound, sensitivity, 0.04)).astype(int)
    votes[rng.random(votes.shape) < 0.2] = NO_VOTE
    for accuracy, truth in zip(agreement.evaluator_accuracy(votes, rng), sensitivity, strict=True):
        assert abs(accuracy.sensitivity.mean - truth) < 3 * accuracy.sensitivity.sd < 0.1


def test_a_lot_with_no_unsound_seed_says_little_of_sensitivity():
    votes = np.zeros((400, 3), int)
    assert agreement.fleiss_kappa(votes) is None
    for accuracy in agreement.evaluator_accuracy(votes, np.random.default_rng(0)):
        assert accuracy.specificity.low > 0.98
        assert accuracy.sensitivity.high - accuracy.sensitivity.low > 0.6
