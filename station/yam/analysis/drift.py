"""An EWMA control chart, with Shewhart limits, of spot-weighed pieces against what the model predicted."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

_EWMA_LAMBDA = 0.2
"""The weight of the newest yam in the trend."""
_LIMIT_SDS = 3


@dataclass(frozen=True)
class DriftChart:
    """The relative errors of weighed pieces, their trend, and the control limits of both about zero."""

    errors: list[float]
    """Weighed over predicted, less one: the mean for each yam, since its pieces err together."""
    limit: float
    trend: list[float]
    """The exponentially weighted moving average, which shows a small lasting drift long before any one point does."""
    trend_limit: float

    @property
    def drifted(self) -> bool:
        """Whether the latest yam, or the trend up to it, is beyond its limit."""
        return bool(self.errors) and (abs(self.trend[-1]) > self.trend_limit or abs(self.errors[-1]) > self.limit)


def chart(errors_by_yam: Sequence[Sequence[float]], expected_sd: float) -> DriftChart:
    """Chart the pieces' relative errors. The trend starts from zero, and has its asymptotic limit throughout."""
    errors = [float(np.mean(of_pieces)) for of_pieces in errors_by_yam]
    trend = []
    average = 0.0
    for error in errors:
        average += _EWMA_LAMBDA * (error - average)
        trend.append(average)
    limit = _LIMIT_SDS * expected_sd
    trend_limit = limit * (_EWMA_LAMBDA / (2 - _EWMA_LAMBDA)) ** 0.5
    return DriftChart(errors=errors, limit=limit, trend=trend, trend_limit=trend_limit)
