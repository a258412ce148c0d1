"""The paper's fit of 111 yams beside the same through statsmodels' state-space smoother, and the cost of a plan.

python -m tests.benchmarks.yam_speed
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

from time import process_time

import numpy as np
from scipy.optimize import minimize_scalar
from statsmodels.tsa.statespace.kalman_smoother import KalmanSmoother

from calibration.yam.fitting import ShapeOptions
from calibration.yam.model import ShapeMethod
from calibration.yam.smoothing import on_nodes
from station.yam.analysis.cut_plan import Order
from station.yam.workflow import planning, shapes
from tests.benchmarks.yam_pieces import load


def through_statsmodels(yams):
    """Only the variances and the smoothing: no search for positions, and no cross-validation."""
    models = []
    for yam in yams:
        model = KalmanSmoother(1, 2, 1, design=[[1, 0]], transition=[[2, -1], [1, 0]], selection=[[1], [0]])
        model.bind(on_nodes(yam))
        model.initialize_diffuse()
        models.append(model)

    def cost(log_tau2, model, log_sigma2):
        model["obs_cov", 0, 0], model["state_cov", 0, 0] = np.exp([log_sigma2, log_tau2])
        return -model.loglike()

    def least(function, low, *args):
        return minimize_scalar(function, bounds=np.log([low, 100]), args=args, options={"xatol": 5e-3})

    best = least(lambda log_sigma2: sum(least(cost, 1e-6, model, log_sigma2).fun for model in models), 1e-4)
    for model in models:
        model.smooth()
    return -best.fun


def timed(work):
    start = process_time()
    return work(), process_time() - start


def main():
    yams = load("sim_club_train")
    loglik, theirs = timed(lambda: through_statsmodels(yams))
    print(f"statsmodels {theirs:.2f} s, log-likelihood {loglik:.2f}")
    for method in (ShapeMethod.M_RM, ShapeMethod.PROCESS):
        model, ours = timed(lambda method=method: shapes.fit(yams, ShapeOptions(method), ""))
        print(f"{method} {ours:.2f} s, log-likelihood {model.card.loglik:.2f}: {theirs / ours:.0f} times as fast")
    yam = model.at_keys("", 400, 780, [30, 42])
    _, seconds = timed(lambda: [planning.plan(model, yam, Order(100, kerf_mm=1)).plan.cuts_mm for _ in range(1000)])
    print(f"A plan: {seconds:.2f} ms")


if __name__ == "__main__":
    main()
