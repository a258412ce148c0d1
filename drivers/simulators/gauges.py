"""Simulated gauges on their wire protocols, and simulated yams to put in them."""

import struct
from collections import deque

import numpy as np

from drivers.gauges.dialects import DIALECTS, MODBUS
from drivers.simulators.modbus import Slave

DENSITY_G_CM3 = 1.05


class SimulatedGauge(Slave):
    """``faults`` holds replies to send in place of the next ones. ``address`` is its Modbus unit, or its channel."""

    def __init__(self, protocol: str, value: float = 0.0, address: int = 1) -> None:
        super().__init__()
        self._protocol = protocol
        self.value = value
        self.unit = address
        self.faults: deque[bytes] = deque()

    def registers(self) -> dict[int, int]:
        return dict(enumerate(struct.unpack(">2H", struct.pack(">f", self.value))))

    def receive(self, data: bytes) -> None:
        if self._protocol == MODBUS:
            super().receive(data)
        elif (asked := self._input + data).endswith(DIALECTS[self._protocol].request_for(self.unit)):
            self._input = b""
            self.press_button()
        else:
            self._input = asked[-16:]

    def press_button(self) -> None:
        reading = DIALECTS[self._protocol].simulated_reply.format(channel=self.unit, value=self.value).encode()
        self._output += self.faults.popleft() if self.faults else reading


class SimulatedYam:
    """A club on a 25 mm neck, with smooth differences from one to the next."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.length_mm = float(np.clip(rng.normal(400, 50), 280, 560).round())
        share = np.linspace(0, 1, 201)
        swell = 1 / (1 + np.exp((rng.normal(0.42, 0.06) - share) / 0.11))
        waves = rng.normal(0, (0.03, 0.02, 0.012)) @ np.sin(np.pi * np.outer((1, 2, 3), share))
        self._diameters = (25 + rng.normal(34, 5) * (swell - swell[0])) * (1 + waves) * np.sqrt(1 - 0.8 * share**18)
        self._positions = share * self.length_mm
        self._rng = rng
        self.weight_g = round(self.weight_between(0, self.length_mm), 1)

    def diameter_at(self, position_mm: float) -> float:
        """As a caliper finds it."""
        return round(float(np.interp(position_mm, self._positions, self._diameters) + self._rng.normal(0, 0.5)), 1)

    def weight_between(self, start_mm: float, end_mm: float) -> float:
        along = np.linspace(start_mm, end_mm, 201)
        return float(
            DENSITY_G_CM3 * np.trapezoid(np.pi / 4000 * np.interp(along, self._positions, self._diameters) ** 2, along)
        )
