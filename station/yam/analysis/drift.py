"""A control chart of spot-weighed pieces against what the model predicted."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

_MEMORY = 0.2
_WIDTH = 3


@dataclass(frozen=True)
class Chart:
    errors: list[float]
    """Weighed over predicted, less one: the mean for each yam, since its pieces err together."""
    limit: float
    trend: list[float]
    """The exponentially weighted mean, which shows a small lasting drift long before any one point does."""
    trend_limit: float

    @property
    def drifted(self) -> bool:
        return bool(self.errors) and (abs(self.trend[-1]) > self.trend_limit or abs(self.errors[-1]) > self.limit)


def chart(errors_by_yam: Sequence[Sequence[float]], expected_sd: float) -> Chart:
    errors = [float(np.mean(errors)) for errors in errors_by_yam]
    trend = [0.0]
    for error in errors:
        trend.append(trend[-1] + _MEMORY * (error - trend[-1]))
    return Chart(errors, _WIDTH * expected_sd, trend[1:], _WIDTH * expected_sd * (_MEMORY / (2 - _MEMORY)) ** 0.5)
