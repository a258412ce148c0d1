"""The fits that are made here, against scikit-learn's where the two should agree."""

import subprocess
import sys

import numpy as np
import pytest
from sklearn.covariance import LedoitWolf
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.kernel_approximation import Nystroem
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.utils.class_weight import compute_sample_weight

from calibration import suggestion
from calibration.cultivar import folds, learners
from calibration.cultivar.rules import class_means, probabilities

UNEQUAL = np.repeat(range(3), (60, 30, 20))


def correlated_seeds(labels):
    """Twelve features, each with an SD of 1 within the classes."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(len(labels), 12)) @ rng.normal(size=(12, 12)) + rng.normal(size=(3, 12))[labels]
    return x / (x - class_means(x, labels)[labels]).std(axis=0)


def undisturbed(x):
    return np.stack([x, x], axis=1)


def test_without_disturbances_the_lda_is_scikit_learns():
    labels = np.arange(90) % 3
    x = correlated_seeds(labels)
    rule = learners.fit_lda(undisturbed(x), labels, shrinkage=0.3)
    expected = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.3).fit(x, labels)
    assert probabilities(rule.scores(x)) == pytest.approx(expected.predict_proba(x), abs=1e-4)


def test_with_every_seed_a_landmark_kernel_ridge_is_scikit_learns():
    x = correlated_seeds(UNEQUAL)
    rule = learners.fit_kernel_ridge(undisturbed(x), UNEQUAL, narrowness=1.3, ridge=0.1)
    expected = KernelRidge(alpha=0.1, kernel="rbf", gamma=1)
    expected.fit(x * rule.scale, np.eye(3)[UNEQUAL] - 1 / 3, compute_sample_weight("balanced", UNEQUAL))
    assert rule.scores(x) == pytest.approx(expected.predict(x * rule.scale), abs=1e-4)


def test_with_fewer_landmarks_kernel_ridge_is_scikit_learns_nystroem(monkeypatch):
    monkeypatch.setattr(learners, "MOST_LANDMARKS", 40)
    x = correlated_seeds(UNEQUAL)
    rule = learners.fit_kernel_ridge(undisturbed(x), UNEQUAL, narrowness=1.3, ridge=0.1)
    mapped = Nystroem(gamma=1, n_components=40, random_state=0).fit(rule.landmarks).transform(x * rule.scale)
    expected = Ridge(alpha=0.1, fit_intercept=False)
    expected.fit(mapped, np.eye(3)[UNEQUAL] - 1 / 3, compute_sample_weight("balanced", UNEQUAL))
    assert rule.scores(x) == pytest.approx(expected.predict(mapped), abs=1e-4)


def test_the_grade_lda_is_scikit_learns_under_the_pooled_shrinkage():
    x = correlated_seeds(UNEQUAL)
    shrinkage = LedoitWolf().fit(x - class_means(x, UNEQUAL)[UNEQUAL]).shrinkage_
    expected = LinearDiscriminantAnalysis(solver="lsqr", shrinkage=shrinkage).fit(x, UNEQUAL)
    rule = suggestion.fit_lda(x, UNEQUAL, classes=3)
    # The floor under our covariance makes the difference.
    assert probabilities(rule.scores(x)) == pytest.approx(expected.predict_proba(x), abs=0.01)


def test_folds_are_as_even_as_scikit_learns_where_lots_are_plenty():
    labels = np.repeat(range(3), 60)
    lots = np.arange(180) // 6
    own = [np.bincount(labels[held]) for held in folds.held_out(labels, lots, 5, np.random.default_rng(0))]
    expected = [np.bincount(labels[held]) for _, held in StratifiedGroupKFold(5).split(labels, labels, lots)]
    assert np.array_equal(own, expected)


def test_the_code_that_applies_models_does_not_import_scikit_learn():
    code = "import sys, calibration.cultivar.model, calibration.suggestion; sys.exit('sklearn' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
