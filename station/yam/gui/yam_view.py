"""A yam from the side: where to trim and measure it, and once planned its band, cuts and piece weights."""

from itertools import pairwise

import numpy as np
from PyQt6.QtCore import QLineF, QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF
from PyQt6.QtWidgets import QSizePolicy, QWidget

from calibration.yam.geometry import GRID
from station.core.language import figure, tr
from station.yam.workflow.planning import Planned

_TYPICAL = 25 + 34 / (1 + np.exp((0.42 - GRID) / 0.11)) * np.sqrt(1 - 0.8 * GRID**18)


class YamView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumHeight(150)
        self.planned: Planned | None = None
        self.show_guide([], 400, 25)

    def show_guide(self, marks_mm: list[float], length_mm: float, neck_mm: float) -> None:
        self._marks = marks_mm
        self._length = length_mm
        self._neck = neck_mm
        self.planned = None
        self.cuts_done = 0
        self.update()

    def show_plan(self, planned: Planned) -> None:
        self.show_guide(planned.yam.positions_mm, planned.yam.length_mm, self._neck)
        self.planned = planned

    def show_progress(self, cuts: int) -> None:
        self.cuts_done = cuts
        self.update()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        shape, plan = (self.planned.shape, self.planned.plan) if self.planned else (None, None)
        diameters = shape.diameters_mm if shape else _TYPICAL * self._length / 400
        line = self.fontMetrics().height()
        scale = min((self.width() - 60) / self._length, (self.height() - 4 * line - 16) / (1.2 * diameters.max()))
        left = (self.width() - scale * self._length) / 2
        middle = self.height() / 2
        reach = 0.6 * scale * diameters.max()

        def body(across: np.ndarray) -> QPolygonF:
            xs = left + GRID * self._length * scale
            half = np.maximum(across, 0) * scale / 2
            return QPolygonF(list(map(QPointF, [*xs, *xs[::-1]], [*(middle - half), *(middle + half)[::-1]])))

        with QPainter(self) as painter:

            def write(at_mm: float, y: float, text: str) -> None:
                painter.drawText(
                    QRectF(left + at_mm * scale - 120, y - line, 240, 2 * line), Qt.AlignmentFlag.AlignCenter, text
                )

            def rule(at_mm: float, pen: QPen) -> None:
                painter.setPen(pen)
                painter.drawLine(QLineF(left + at_mm * scale, middle - reach, left + at_mm * scale, middle + reach))

            painter.fillRect(self.rect(), QColor("white"))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            bands = (
                [(2 * shape.sd_mm, "#f0e2c8"), (0, "#dcc193"), (-2 * shape.sd_mm, "#cfae77")]
                if shape
                else [(0, "#e6e2d8")]
            )
            for change, colour in bands:
                painter.setBrush(QColor(colour))
                painter.drawPolygon(body(diameters + change))
            for mark in self._marks:
                rule(mark, QPen(QColor("#2864c8"), 1, Qt.PenStyle.DashLine))
                write(mark, middle - reach - line / 2, tr("measure at {mm:g}", mm=mark))
            if plan is None:
                rule(0, QPen(QColor("#b3261e"), 2))
                trim = tr("0: trim where the neck is {mm:.0f} mm thick", mm=self._neck)
                painter.drawText(QPointF(left, middle + reach + line), trim)
                return
            for index, cut in enumerate(plan.cuts_mm):
                rule(
                    cut,
                    QPen(
                        QColor("#1f7a48" if index < self.cuts_done else "#b3261e"), 3 if index < self.cuts_done else 1.5
                    ),
                )
                write(cut, middle + reach + line * (0.6 + index % 2 * (len(plan.cuts_mm) > 14)), figure(cut, ".0f"))
            painter.setPen(QColor("#1c2b2d"))
            for (start, end), weight in zip(pairwise([0, *plan.cuts_mm, self._length]), plan.pieces_g, strict=False):
                write(
                    (start + end) / 2,
                    middle,
                    tr("{grams:.0f} g", grams=weight) if (end - start) * scale > 40 else "",
                )
