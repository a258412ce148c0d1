"""Why each fit that scikit-learn also offers is made here: its time and its model, beside scikit-learn's.

python -m tests.benchmarks.learners
"""

import time
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.cross_decomposition import PLSRegression
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.kernel_approximation import Nystroem
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.model_selection import StratifiedGroupKFold, StratifiedShuffleSplit
from sklearn.utils.class_weight import compute_sample_weight

from calibration import suggestion
from calibration.cultivar import folds, learners, plsda, spa
from calibration.cultivar.chemometrics import COMPARED, Preparation, Scaling
from calibration.cultivar.rules import probabilities
from station.imaging.histograms import Ellipse
from station.lightbox.workflow import references

COFFEE = Path(__file__).resolve().parents[3] / "shared/data/photos/coffee"
RIDGE = 0.02


def timed(job, repeats=3):
    """The job's result, and its least time in seconds."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = job()
        seconds.append(time.perf_counter() - start)
    return result, min(seconds)


def report(title, own_seconds, peer_seconds, difference):
    print(
        f"{title}: {own_seconds:.4f} s; scikit-learn takes {peer_seconds / own_seconds:.1f} times as long; "
        f"largest difference {np.abs(difference).max():.0e}"
    )


def equal_priors(labels):
    classes = labels.max() + 1
    return np.full(classes, 1 / classes)


def shrinkage_lda(seeds):
    """Accuracy on held-out seeds, as photographed and under the worst of the disturbed conditions."""
    own = []
    peer = []
    for train, test in StratifiedShuffleSplit(10, test_size=0.4, random_state=0).split(seeds.labels, seeds.labels):
        labels = seeds.labels[train]
        rule = learners.fit_lda(seeds.features[train], labels)
        lda = LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto", priors=equal_priors(labels))
        lda.fit(seeds.features[train, 0], labels)
        conditions = seeds.features[test].transpose(1, 0, 2)
        own.append([np.mean(rule.scores(x).argmax(axis=1) == seeds.labels[test]) for x in conditions])
        peer.append([lda.score(x, seeds.labels[test]) for x in conditions])
    for name, accuracies in (("ours", own), ("scikit-learn", peer)):
        as_photographed, *disturbed = np.mean(accuracies, axis=0)
        print(f"Shrinkage LDA, {name}: right on {as_photographed:.1%}, and when disturbed on {min(disturbed):.1%}")


def kernel_ridge(seeds, count, rng):
    """The real seeds are drawn with replacement and jittered, to make up the count."""
    drawn = rng.integers(len(seeds.labels), size=count)
    labels = seeds.labels[drawn]
    jitter = 0.3 * seeds.features[:, 0].std(axis=0) * rng.normal(size=(count, 1, seeds.features.shape[2]))
    features = seeds.features[drawn] + jitter
    rule, own_seconds = timed(lambda: learners.fit_kernel_ridge(features, labels, narrowness=0.4, ridge=RIDGE))
    own_scores = rule.scores(features[:, 0])

    x = features[:, 0] * rule.scale
    targets = np.eye(labels.max() + 1)[labels] - equal_priors(labels)
    weights = compute_sample_weight("balanced", labels)
    title = f"Kernel ridge, {count} seeds"

    exact, peer_seconds = timed(lambda: KernelRidge(alpha=RIDGE, kernel="rbf", gamma=1).fit(x, targets, weights))
    report(f"{title}, KernelRidge", own_seconds, peer_seconds, exact.predict(x) - own_scores)

    def fit_nystroem():
        mapped = Nystroem(gamma=1, n_components=len(rule.landmarks), random_state=0).fit(rule.landmarks).transform(x)
        return Ridge(alpha=RIDGE, fit_intercept=False).fit(mapped, targets, weights), mapped

    (ridge, mapped), peer_seconds = timed(fit_nystroem)
    report(f"{title}, Nystroem and Ridge", own_seconds, peer_seconds, ridge.predict(mapped) - own_scores)


def pls(x, labels):
    y = np.eye(labels.max() + 1)[labels]
    fit, whole_seconds = timed(lambda: plsda.fit(x, labels))
    title = f"PLS-DA, {len(x)} seeds"

    # At its default tolerance, scikit-learn's model differs in the third decimal.
    converged = PLSRegression(fit.factors, scale=False, tol=1e-22, max_iter=5000)
    _, peer_seconds = timed(lambda: converged.fit(x, y))
    difference = converged.predict(x) - (x @ fit.rule.weights + fit.rule.offsets)
    report(f"{title}, all our folds and final fit against its final fit", whole_seconds, peer_seconds, difference)

    quick = PLSRegression(plsda.MAX_FACTORS, scale=False)
    _, fold_seconds = timed(lambda: quick.fit(x[1:], y[1:]))
    ratio = len(x) * fold_seconds / whole_seconds
    print(f"{title}, leave-one-out: scikit-learn takes {ratio:.0f} times as long, going by one of its folds")


def spa_lda(x, labels):
    fit = spa.fit(x, labels)
    chosen = x[:, fit.variables]
    lda = LinearDiscriminantAnalysis(priors=equal_priors(labels)).fit(chosen, labels)
    difference = np.abs(lda.predict_proba(chosen) - probabilities(fit.rule.scores(x))).max()
    print(f"LDA on SPA's {len(fit.variables)} variables, {len(x)} seeds: probabilities differ by {difference:.3f}")


def grade_lda(x, labels):
    rule, own_seconds = timed(lambda: suggestion.fit_lda(x, labels, labels.max() + 1))
    lda, peer_seconds = timed(lambda: LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto").fit(x, labels))
    difference = lda.predict_proba(x) - probabilities(rule.scores(x))
    report("The grade model's LDA, on the coffee's features", own_seconds, peer_seconds, difference)


def grouped_folds(rng, designs=300):
    """Small reference sets, each cultivar from some of eight days. scikit-learn is given our units as its groups."""
    own_seconds = 0
    peer_seconds = 0
    alike = 0
    for _ in range(designs):
        labels = np.repeat(range(3), rng.integers(5, 40, 3))
        days = np.concatenate([rng.choice(rng.permutation(8)[: rng.integers(1, 9)], n) for n in np.bincount(labels)])
        own, seconds = timed(partial(own_folds, labels, days, rng), repeats=1)
        own_seconds += seconds
        peer, seconds = timed(partial(peer_folds, labels, days, rng), repeats=1)
        peer_seconds += seconds
        alike += own == peer
    print(
        f"Folds: {own_seconds / designs:.4f} s; scikit-learn takes {peer_seconds / own_seconds:.1f} times as long; "
        f"the same folds in {alike} of {designs} designs"
    )


def own_folds(labels, groups, rng):
    return {tuple(np.flatnonzero(held)) for held in folds.held_out(labels, groups, 5, rng)}


def peer_folds(labels, groups, rng):
    units = folds.units(labels, groups)
    splitter = StratifiedGroupKFold(min(5, units.max() + 1), shuffle=True, random_state=int(rng.integers(1000)))
    return {tuple(held) for _, held in splitter.split(labels, labels, units)}


def main():
    rng = np.random.default_rng(0)
    seeds = references.gather(references.in_folder(COFFEE, Ellipse()), lambda _: None, single=True).seeds

    shrinkage_lda(seeds)
    for count in (400, 4000):
        kernel_ridge(seeds, count, rng)
    for step in (3, 1):
        histograms = seeds.histograms[::step]
        x = Preparation.fit(histograms, COMPARED[0], Scaling.RAW).apply(histograms)
        pls(x, seeds.labels[::step])
        spa_lda(x, seeds.labels[::step])
    grade_lda(seeds.features[:, 0], seeds.labels)
    grouped_folds(rng)


if __name__ == "__main__":
    main()
