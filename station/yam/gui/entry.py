"""The row of fields in which a yam is measured on the line."""

from functools import partial

import numpy as np
from PyQt6.QtCore import pyqtSignal
from PyQt6.QtWidgets import QFrame

from calibration.yam.model import ShapeModel
from calibration.yam.slips import Measurement
from drivers.simulators.gauges import SimulatedYam
from station.core.language import tr
from station.ui.widgets import row
from station.yam.gui.measuring import Gauges, ReadingField


class YamEntry(QFrame):
    """The fields that the model needs for one yam. The focus moves to the first that is empty."""

    measured = pyqtSignal(object)
    """With the yam, once it has all its values."""
    edited = pyqtSignal()

    def __init__(self, gauges: Gauges) -> None:
        super().__init__()
        self._model: ShapeModel | None = None
        self._rng = np.random.default_rng()
        self.sample = self.last_sample = SimulatedYam(self._rng)
        """What simulated gauges are given to measure."""

        self.length = ReadingField(gauges, "length")
        self.length.title.setText(tr("Length, mm"))
        self.length.staged = lambda: self.sample.length_mm
        self.weight = ReadingField(gauges, "balance")
        self.weight.title.setText(tr("Weight, g"))
        self.weight.staged = lambda: self.sample.weight_g
        self.diameters = [ReadingField(gauges, "diameter"), ReadingField(gauges, "diameter")]

        self.readings = [self.length, self.weight, *self.diameters]
        for reading in self.readings:
            reading.taken.connect(self._taken)
            reading.edited.connect(self.edited)
        self.setLayout(row(*((reading, 1) for reading in self.readings), spacing=14))
        self.set_model(None)

    def set_model(self, model: ShapeModel | None) -> None:
        self._model = model
        for reading in self.diameters:
            reading.title.setText(tr("Diameter"))
        key_positions_mm = model.card.key_positions_mm if model else []
        for reading, position_mm in zip(self.diameters, key_positions_mm, strict=False):
            reading.title.setText(tr("Diameter at {mm:g} mm", mm=position_mm))
            reading.staged = partial(self._sample_diameter, position_mm)
        for reading in self.readings:
            reading.setVisible(reading in self._wanted())
        self.setEnabled(model is not None)
        self.clear()

    def clear(self, which: frozenset[Measurement] = frozenset(Measurement)) -> None:
        fields = {
            Measurement.LENGTH: [self.length],
            Measurement.WEIGHT: [self.weight],
            Measurement.DIAMETERS: self.diameters,
        }
        for measurement in which:
            for reading in fields[measurement]:
                reading.clear()
        self._focus_next()

    def next_yam(self) -> None:
        self.last_sample = self.sample
        self.sample = SimulatedYam(self._rng)
        self.clear()

    def _sample_diameter(self, position_mm: float) -> float:
        return self.sample.diameter_at(position_mm)

    def _wanted(self) -> list[ReadingField]:
        if self._model is None:
            return self.readings
        card = self._model.card
        weight = [self.weight] if card.weighed else []
        return [self.length, *weight, *self.diameters[: len(card.key_positions_mm)]]

    def _focus_next(self) -> None:
        if waiting := [reading for reading in self._wanted() if reading.value is None]:
            waiting[0].setFocus()

    def _taken(self) -> None:
        length_mm = self.length.value
        if self._model is None:
            return
        is_too_short = length_mm is not None and length_mm < max(self._model.card.key_positions_mm)
        is_complete = all(reading.value is not None for reading in self._wanted())
        if length_mm and (is_too_short or is_complete):
            diameters_mm = [reading.value or 0 for reading in self.diameters]
            self.measured.emit(self._model.at_keys("", length_mm, self.weight.value, diameters_mm))
        else:
            self._focus_next()
