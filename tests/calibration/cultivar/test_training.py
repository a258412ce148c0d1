import numpy as np
import pytest

from calibration.cultivar.training import CultivarMethod, Recipe, Seeds, assess, fit


def seeds(rng, labels, signal=0.0, groups=None):
    features = rng.normal(size=(len(labels), 1, 30)) + signal + rng.normal(0, 0.05, (len(labels), 3, 30))
    histograms = np.zeros((len(labels), 1792))
    histograms[:, :60] = rng.poisson(50, (len(labels), 60))
    return Seeds(labels, np.full(len(labels), -1) if groups is None else groups, features, histograms)


@pytest.mark.parametrize("method", CultivarMethod)
def test_noise_gets_no_credit(method):
    rng = np.random.default_rng(0)
    assert assess(seeds(rng, np.arange(80) % 2), Recipe(method), rng, lambda _: None).accuracy < 0.65


def test_learning_the_days_light_gets_no_credit():
    rng = np.random.default_rng(0)
    days = np.arange(240) % 24
    light = rng.normal(0, 1.5, (24, 1, 30))[days]
    mixed = assess(seeds(rng, days % 2, light), Recipe(), rng, lambda _: None)
    by_day = assess(seeds(rng, days % 2, light, groups=days), Recipe(), rng, lambda _: None)
    assert mixed.accuracy > 0.95 and by_day.accuracy < 0.7
    assert by_day.effective_seeds < 60


def test_probabilities_are_as_sure_as_they_are_right_and_few_own_seeds_are_turned_away():
    rng = np.random.default_rng(1)
    centres = np.random.default_rng(2).normal(0, 0.3, (3, 1, 30))
    test_labels = np.arange(3000) % 3
    test = seeds(rng, test_labels, centres[test_labels])
    labels = np.repeat(range(3), (200, 60, 60))
    results = []
    for _ in range(6):
        classifier = fit(seeds(rng, labels, centres[labels]), Recipe(), rng, lambda: None)[0]
        chances, unknown = classifier.read(test.features[:, 0], test.histograms)
        results.append([chances.max(axis=1).mean(), np.mean(chances.argmax(axis=1) == test.labels), unknown.mean()])
    sure, right, turned_away = np.mean(results, axis=0)
    assert sure == pytest.approx(right, abs=0.04)
    assert turned_away < 0.04
