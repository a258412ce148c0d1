"""The vigor models beside lmer, clmm and MCMCglmm, in CPU time, and on a trial ten times the size.

python -m tests.benchmarks.vigor_speed [Rscript with lme4 and ordinal] [Rscript with MCMCglmm]
"""

import json
import os
import sys
import tempfile
from pathlib import Path
from subprocess import PIPE, Popen
from time import process_time

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np

from station.trials import demo
from station.trials.analysis.vigor import layout, linear, threshold
from station.trials.analysis.vigor.design import Design
from tests.benchmarks.trial_data import DATA, load

TABLE, TERMS = DATA / "vigor_simulated/data.csv", "block,genotype,grader"


def run(*command):
    """Its JSON, CPU seconds and peak megabytes."""
    process = Popen(list(map(str, command)), stdout=PIPE)
    output, usage = process.stdout.read(), os.wait4(process.pid, 0)[2]
    return json.loads(output), usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def seedlab(*arguments):
    return run(sys.executable, "-m", "station", *arguments, "--json")


def timed(work):
    start = process_time()
    work()
    return process_time() - start


def main(rscript="Rscript", with_mcmcglmm="Rscript"):
    def peer(name, *options, program=rscript):
        return run(program, DATA.parents[1] / "peers" / name, TABLE, f"random={TERMS}", *options)

    data, rng = layout.gather(load("vigor_simulated"), "rating", None), np.random.default_rng(0)
    codes, categories = layout.terms_of(data, TERMS.split(",")), data.values.astype(int) - 1
    (clmm, whole, _), lmer = peer("clmm.R", "hessian=false"), peer("lmer.R")[0]
    for title, theirs, ours in (
        ("glmm, fit", clmm["cpu_seconds"], timed(lambda: threshold.Laplace(Design(codes), categories).best())),
        ("glmm, with intervals", clmm["cpu_seconds"], timed(lambda: threshold.fit(Design(codes), categories, rng))),
        ("glmm, command", whole, seedlab("vigor", TABLE, "--random", TERMS)[1]),
        ("lmm, fit", lmer["cpu_seconds"], timed(lambda: linear.Reml(Design(codes), data.values).best())),
        (
            "lmm, with intervals and tests",
            lmer["cpu_seconds"],
            timed(lambda: linear.fit(Design(codes), data.values, rng)),
        ),
    ):
        print(f"{title}: {ours:.2f} s against {theirs:.2f} s, {theirs / ours:.1f} times as fast")
    theirs = peer("mcmcglmm.R", "nitt=4000", "burnin=1000", program=with_mcmcglmm)[0]["min_ess_per_cpu_second"]
    found, seconds, _ = seedlab("vigor", TABLE, "--random", TERMS, "--method", "bayes")
    print(
        f"bayes, command: {found['min_ess'] / seconds:.0f} draws a second against {theirs:.2f}, "
        f"{found['min_ess'] / seconds / theirs:.0f} times as many"
    )
    with tempfile.TemporaryDirectory() as folder:
        tables = [demo.write_rows(Path(folder) / f"{n}.csv", demo.rating_rows(rng, n, 43, 6)) for n in (51, 510)]
        for method in ("lmm", "glmm", "bayes"):
            small, large = (seedlab("vigor", table, "--random", TERMS, "--method", method) for table in tables)
            print(f"{method}, ten times the size: {large[1] / small[1]:.1f} times the time, {large[2]:.0f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
