import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.spatial.distance import cdist
from scipy.stats import norm
from sklearn.cross_decomposition import PLSRegression
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from calibration.cultivar import chemometrics, folds, plsda, spa
from calibration.cultivar.chemometrics import Preparation, Scaling
from calibration.errors import CalibrationError


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    labels = np.arange(36) % 3
    return rng.normal(size=(36, 25)) + 0.8 * rng.normal(size=(3, 25))[labels], labels


def reference(x, y, factors):
    return PLSRegression(factors, scale=False, tol=1e-22, max_iter=5000).fit(x, y)


def test_leave_one_out_equals_refitting_scikit_learn(data):
    x, labels = data
    y = np.eye(3)[labels]
    fitted = [values.copy() for values in plsda.responses(x, y, 1 - np.eye(len(x)))]
    for seed, factors in ((0, 1), (7, 3), (20, 8)):
        expected = reference(np.delete(x, seed, 0), np.delete(y, seed, 0), factors).predict(x)
        assert fitted[factors - 1][seed] == pytest.approx(expected, abs=1e-6)


def test_the_final_model_and_its_bayesian_thresholds(data):
    x, labels = data
    fit = plsda.fit(x, labels)
    responses = reference(x, np.eye(3)[labels], fit.factors).predict(x)
    assert x @ fit.rule.weights + fit.rule.offsets == pytest.approx(responses, abs=1e-6)
    inside, outside = (
        norm(part.mean(), part.std(ddof=1)) for part in (responses[labels == 0, 0], responses[labels > 0, 0])
    )
    crossing = brentq(lambda at: inside.logpdf(at) - outside.logpdf(at), outside.mean(), inside.mean())
    assert fit.rule.thresholds[0] == pytest.approx(crossing, abs=2e-4)


def test_spa_equals_a_plain_search(data):
    x, labels = data
    x = x[:, :8]
    means = np.array([x[labels == label].mean(axis=0) for label in range(3)])
    within = x - means[labels]
    trials = []
    for start in range(8):
        chain = [start]
        left = within.copy()
        while len(chain) <= 8:
            inverse = np.linalg.inv(within[:, chain].T @ within[:, chain] / 33)
            distances = cdist(x[:, chain], means[:, chain], "mahalanobis", VI=inverse) ** 2
            own = distances[np.arange(36), labels]
            other = np.where(np.eye(3)[labels], np.inf, distances).min(axis=1)
            trials.append(((own / other).sum() / (36 - len(chain) - 3), list(chain)))
            last = left[:, chain[-1]].copy()
            left -= np.outer(last, last @ left) / (last @ last)
            chain.append(int((left**2).sum(axis=0).argmax()))
    fit = spa.fit(x, labels)
    assert sorted(fit.variables) == sorted(min(trials)[1])
    expected = LinearDiscriminantAnalysis().fit(x[:, fit.variables], labels)
    assert (fit.rule.scores(x).argmax(axis=1) == expected.predict(x[:, fit.variables])).all()
    assert abs(np.corrcoef(x @ fit.discriminants[:, 0], expected.transform(x[:, fit.variables])[:, 0])[0, 1]) > 0.9999


def test_principal_components_equal_a_plain_svd(data):
    x, _ = data
    left, values, _ = np.linalg.svd(x - x.mean(axis=0), full_matrices=False)
    scores, shares = chemometrics.principal_components(x)
    assert np.abs(scores) == pytest.approx(np.abs(left[:, :2] * values[:2]))
    assert shares == pytest.approx(values[:2] ** 2 / (values**2).sum())


def test_kennard_stone_takes_the_extremes_of_each_class():
    x = np.array([0, 1, 5, 8, 10, 100, 101, 102, 104, 109.0])[:, np.newaxis]
    assert x[chemometrics.kennard_stone(x, np.repeat([0, 1], 5)), 0].tolist() == [0, 5, 10, 100, 104, 109]


def test_channels_empty_bins_and_scalings():
    counts = np.random.default_rng(0).integers(1, 50, (9, 1792)).astype(float)
    counts[:, 300:400] = 0
    assert Preparation.fit(counts, "RGB", Scaling.RAW).apply(counts).shape == (9, 668)
    assert Preparation.fit(counts, "hue-gray", Scaling.AUTOSCALE).apply(counts).std(axis=0, ddof=1) == pytest.approx(1)
    snv = Preparation.fit(counts, "hsi", Scaling.SNV).apply(counts)
    assert (snv.mean(), snv.std(axis=1, ddof=1)) == (pytest.approx(0), pytest.approx(1))
    with pytest.raises(CalibrationError, match="'hsv' is not a channel"):
        chemometrics.channel_columns("hsv")


@pytest.mark.parametrize("trial", range(25))
def test_folds_hold_groups_out_whole_and_leave_every_cultivar(trial):
    rng = np.random.default_rng(trial)
    labels = np.repeat(range(3), rng.integers(5, 40, 3))
    groups = rng.integers(-1, rng.integers(1, 9), len(labels)) + 10 * labels * (trial % 2)
    held = folds.held_out(labels, groups, 5, rng)
    assert (np.sum(held, axis=0) == 1).all()
    grouped = folds.can_hold_out(labels, groups)[labels] & (groups >= 0)
    for fold in held:
        assert np.bincount(labels[~fold], minlength=3).min() >= 3
        assert not set(groups[fold & grouped]) & set(groups[~fold & grouped])


def test_lots_and_days_are_held_out_together_where_they_can_be():
    labels = np.repeat([0, 1], 12)
    halves = np.tile(np.repeat(["a", "b"], 6), 2).tolist()
    assert folds.choose_groups(labels, halves, halves)[1] == "lots and days"
    assert folds.choose_groups(labels, halves, ["x", "y"] * 12)[1] == "days"
    assert folds.choose_groups(labels, halves, ["x"] * 24)[1] == "lots"
    assert folds.choose_groups(labels, [""] * 24, ["x"] * 12 + ["y"] * 12)[1] == "seeds"
