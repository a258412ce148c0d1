"""Fitting a shape model to measured yams."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from calibration.errors import CalibrationError
from calibration.messages import Message
from calibration.yam import regressions
from calibration.yam.geometry import GRID, Yam, cumulative_cm3
from calibration.yam.model import ShapeCard, ShapeMethod, ShapeModel
from calibration.yam.process import Process
from calibration.yam.smoothing import Smoothed, Smoother, on_nodes

LEAST_YAMS = 10
MOST_YAMS = 5000
LEAST_READINGS = 4
_PLAUSIBLE_DENSITY = (0.5, 2.0)
_MOST_FOLDS = 200


@dataclass(frozen=True)
class ShapeOptions:
    method: ShapeMethod = ShapeMethod.PROCESS
    weighed: bool = True
    pooled: bool = False
    """One τ² for all yams."""


def check_yam(yam: Yam) -> None:
    shares = np.array(yam.positions_mm) / yam.length_mm
    if np.isfinite(on_nodes(yam)).sum() < LEAST_READINGS or shares.min() > 0.25 or shares.max() < 0.75:
        raise CalibrationError(
            Message(
                "The yam {name!r} needs {least_readings} diameters or more, from its first quarter to its last. "
                "Measure more, or leave it out.",
                name=yam.name,
                least_readings=LEAST_READINGS,
            )
        )


def candidate_positions(shortest_mm: float, method: ShapeMethod) -> np.ndarray:
    """The default method keeps 5% short of the shortest yam, so that fewer than one in a hundred is too short."""
    step = 2.0 if shortest_mm < 200 else 5.0 * max(1, shortest_mm // 300)
    reach = 0.95 * shortest_mm if method is ShapeMethod.PROCESS else shortest_mm
    return np.arange(max(step, step * (0.095 * shortest_mm // step)), reach, step)


def fit(
    yams: Sequence[Yam], options: ShapeOptions, source: str, software: str, *, simulated: bool = False
) -> ShapeModel:
    if not LEAST_YAMS <= len(yams) <= MOST_YAMS:
        raise CalibrationError(
            Message(
                "{source} holds {count} yams. A model needs {least_yams} to {most_yams:,}, and about 100 do well.",
                source=source,
                count=len(yams),
                least_yams=LEAST_YAMS,
                most_yams=MOST_YAMS,
            )
        )
    for yam in yams:
        check_yam(yam)
    smoothed = Smoother(yams).likeliest(pooled=options.pooled)
    lengths = np.array([yam.length_mm for yam in yams])
    volumes, density = _volumes(yams, cumulative_cm3(smoothed.diameters, lengths)[:, -1])
    unweighed, weighed = (Process.fit(smoothed.diameters, lengths, given, smoothed.sigma2) for given in (None, volumes))
    candidates = candidate_positions(lengths.min(), options.method)
    keys = regressions.key_diameters(smoothed.diameters, lengths, candidates)

    is_weighed = options.weighed and options.method is ShapeMethod.PROCESS
    process, given = (weighed, volumes) if is_weighed else (unweighed, None)
    if options.method is ShapeMethod.PROCESS:
        errors = process.piece_errors(lengths, given, candidates)
    elif options.method is ShapeMethod.WA:
        errors = regressions.average_errors(keys, smoothed)
    else:
        errors = regressions.regression_errors(keys, smoothed, 1 if options.method is ShapeMethod.S_RM else 2)
    best = list(np.unravel_index(errors.argmin(), errors.shape))
    positions = candidates[best]
    keys = keys[:, best]
    if options.method is ShapeMethod.PROCESS:
        coefficients = process.coefficients
        (predicted, held_out) = _by_process(process, smoothed, lengths, given, positions, keys)
    else:
        coefficients, held_out = (
            regressions.weighted_average if options.method is ShapeMethod.WA else regressions.least_squares
        )(keys, smoothed)
        predicted = np.column_stack([np.ones(len(keys)), keys]) @ coefficients

    logs = np.log(lengths), np.log(volumes / lengths) / 2
    log_length, log_girth = ([float(values.mean()), max(float(values.std(ddof=1)), 0.03)] for values in logs)
    card = ShapeCard(
        method=options.method.value,
        weighed=is_weighed,
        key_positions_mm=positions.tolist(),
        key_ranges_mm=np.column_stack([keys.min(axis=0), keys.max(axis=0)]).tolist(),
        mse=regressions.mse(predicted, smoothed),
        mse_cv=regressions.mse(held_out, smoothed),
        piece_error_cv=_piece_error(held_out, smoothed.diameters, lengths, volumes),
        yams=len(yams),
        neck_mm=float(np.median(smoothed.diameters[:, 0])),
        density_g_cm3=density or 1.0,
        density_measured=density is not None,
        sigma2=smoothed.sigma2,
        tau2_median=float(np.median(smoothed.tau2)),
        loglik=float(smoothed.loglik.sum()),
        log_length=log_length,
        log_girth=log_girth,
        source=source,
        software=software,
        simulated=simulated,
    )
    shown = np.argsort(lengths)[np.linspace(0, len(yams) - 1, 6).astype(int)]
    examples = np.stack(
        [np.outer(lengths, GRID), np.nan_to_num(smoothed.observed), smoothed.diameters, held_out], axis=1
    )[shown]
    residual_sd = np.sqrt(((held_out - smoothed.diameters) ** 2).mean(axis=0))
    return ShapeModel(
        card, unweighed, weighed, coefficients, residual_sd, candidates, np.where(np.isinf(errors), 0, errors), examples
    )


def _volumes(yams: Sequence[Yam], measured: np.ndarray) -> tuple[np.ndarray, float | None]:
    """Each yam's volume as a balance would give it, and the density if any was weighed."""
    weights = np.array([yam.weight_g or np.nan for yam in yams])
    known = np.isfinite(weights)
    for yam, own in zip(yams, weights / measured, strict=True):
        if own < _PLAUSIBLE_DENSITY[0] or own > _PLAUSIBLE_DENSITY[1]:
            raise CalibrationError(
                Message(
                    "The weight and shape of the yam {name!r} give a density of {density:.3g} g/cm³. Check that they "
                    "are "
                    "in grams and millimetres.",
                    name=yam.name,
                    density=own,
                )
            )
    if not known.any():
        return measured, None
    density = float(weights[known].sum() / measured[known].sum())
    return np.where(known, weights / density, measured), density


def _by_process(
    process: Process,
    smoothed: Smoothed,
    lengths: np.ndarray,
    volumes: np.ndarray | None,
    positions: np.ndarray,
    keys: np.ndarray,
) -> np.ndarray:
    """Each yam as the model predicts it, and as one fitted without it does."""
    shapes = np.zeros((2, *smoothed.diameters.shape))
    fold_of = np.arange(len(lengths)) % _MOST_FOLDS
    for fold in np.unique(fold_of):
        rest = fold_of != fold
        without = Process.fit(
            smoothed.diameters[rest], lengths[rest], None if volumes is None else volumes[rest], smoothed.sigma2
        )
        for index in np.flatnonzero(~rest):
            volume = None if volumes is None else volumes[index]
            shapes[:, index] = [
                each.predict(lengths[index], volume, positions, keys[index])[0] for each in (process, without)
            ]
    return shapes


def _piece_error(predicted: np.ndarray, smoothed: np.ndarray, lengths: np.ndarray, volumes: np.ndarray) -> float:
    errors = []
    for guess, truth, volume in zip(
        cumulative_cm3(predicted, lengths), cumulative_cm3(smoothed, lengths), volumes, strict=True
    ):
        pieces = np.diff(np.interp(np.linspace(0, guess[-1], 9), guess, truth * volume / truth[-1]))
        errors.append(pieces / (guess[-1] / 8) - 1)
    return float(np.sqrt(np.mean(np.square(errors))))
