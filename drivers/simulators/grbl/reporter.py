"""A simulated Grbl's status reports, of which only some hold the work offset and the outputs."""

from drivers.simulators.carriage import Carriage
from drivers.simulators.grbl.codes import GrblSetting
from drivers.simulators.grbl.firmware import Firmware

_REFRESH_EVERY = 10


class Reporter:
    """The writer of status reports.

    The work offset and the outputs come in every tenth report, and in the next after a change; never together.
    """

    def __init__(self, carriage: Carriage, firmware: Firmware) -> None:
        self._carriage = carriage
        self._firmware = firmware
        self._until_offset = 0
        self._until_outputs = 0

    def offset_changed(self) -> None:
        self._until_offset = 0

    def outputs_changed(self) -> None:
        self._until_outputs = 0

    def report(self, state: str, machine_mm: float, offset_mm: float, pins: str) -> str:
        if self._firmware.is_on(GrblSetting.STATUS_MASK):
            position = f"MPos:{self._coordinates(machine_mm)}"
        else:
            position = f"WPos:{self._coordinates(machine_mm - offset_mm)}"
        fields = [state, position, f"FS:{60 * self._carriage.speed_mm_s:.0f},0"]
        if pins:
            fields.append(f"Pn:{pins}")
        if self._until_offset <= 0:
            self._until_offset = _REFRESH_EVERY
            fields.append(f"WCO:{self._coordinates(offset_mm)}")
        elif self._until_outputs <= 0:
            self._until_outputs = _REFRESH_EVERY
            fields.append("Ov:100,100,100")
            if self._carriage.blade_on:
                fields.append("A:F")
        self._until_offset -= 1
        self._until_outputs -= 1
        return f"<{'|'.join(fields)}>"

    def _coordinates(self, x_mm: float) -> str:
        if self._firmware.is_on(GrblSetting.REPORT_INCHES):
            return f"{x_mm / 25.4:.4f},0.0000,0.0000"
        return f"{round(x_mm, 3) + 0:.3f},0.000,0.000"  # Adding 0 turns -0.0 into 0.0.
