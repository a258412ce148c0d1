"""A training yam's readings, drawn as its profile."""

from collections.abc import Sequence

from PyQt6.QtCore import QLineF, QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QPainter, QPaintEvent, QPen, QPolygonF
from PyQt6.QtWidgets import QSizePolicy, QWidget

from calibration.yam.geometry import Yam
from station.core.language import figure, tr

_MARGIN = 30
_BODY = "#dcc193"
_READING = "#8a6d3b"
_DOUBTED = "#b3261e"
_NEXT = "#2864c8"
_TEXT = "#1c2b2d"


class ProfileView(QWidget):
    """A yam's outline through its readings. It is not smoothed, so that a slip shows as a notch or a spike."""

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumHeight(150)
        self.show_yam(None)

    def show_yam(self, yam: Yam | None, doubted_mm: Sequence[float] = (), next_mm: float | None = None) -> None:
        """Show a yam. ``doubted_mm`` are positions of readings to mark, and ``next_mm`` is where to measure now."""
        self.yam = yam
        self.doubted_mm = doubted_mm
        self._next_mm = next_mm
        self.update()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor("white"))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.yam is not None:
                self._draw(painter, self.yam)

    def _draw(self, painter: QPainter, yam: Yam) -> None:
        text_height = self.fontMetrics().height()
        middle = self.height() / 2
        px_per_mm_along = (self.width() - 2 * _MARGIN) / yam.length_mm
        widest_mm = max([*yam.diameters_mm, yam.length_mm / 8])
        px_per_mm_across = min(px_per_mm_along, (self.height() - 6 * text_height) / widest_mm)
        reach = px_per_mm_across * widest_mm / 2
        xs = [_MARGIN + px_per_mm_along * position for position in yam.positions_mm]
        halves = [px_per_mm_across * diameter / 2 for diameter in yam.diameters_mm]

        def write(x: float, y: float, text: str, colour: str) -> None:
            painter.setPen(QColor(colour))
            box = QRectF(0, y - text_height, self.fontMetrics().horizontalAdvance(text) + 2, 2 * text_height)
            box.moveLeft(min(max(x - box.width() / 2, 0), self.width() - box.width()))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

        upper = [QPointF(x, middle - half) for x, half in zip(xs, halves, strict=True)]
        lower = [QPointF(x, middle + half) for x, half in zip(xs, halves, strict=True)]
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(_BODY))
        painter.drawPolygon(QPolygonF([*upper, *reversed(lower)]))
        painter.setPen(QPen(QColor(_READING), 1, Qt.PenStyle.DotLine))
        painter.drawLine(QLineF(_MARGIN, middle, self.width() - _MARGIN, middle))
        write(
            self.width() - _MARGIN,
            middle + reach + 2 * text_height,
            tr("{length:g} mm long", length=yam.length_mm),
            _TEXT,
        )

        labelled_to = 0.0
        for x, half, position, diameter in zip(xs, halves, yam.positions_mm, yam.diameters_mm, strict=True):
            is_doubted = position in self.doubted_mm
            painter.setPen(QPen(QColor(_DOUBTED), 3) if is_doubted else QPen(QColor(_READING), 1))
            painter.drawLine(QLineF(x, middle - half, x, middle + half))
            if is_doubted:
                write(x, middle - reach - 1.7 * text_height, figure(diameter), _DOUBTED)
            elif x > labelled_to:
                write(x, middle - reach - 0.7 * text_height, figure(diameter, ".1f"), _TEXT)
                write(x, middle + reach + 0.7 * text_height, figure(position, ".0f"), _READING)
                labelled_to = x + 2.2 * text_height
        if self._next_mm is not None:
            x = _MARGIN + px_per_mm_along * self._next_mm
            painter.setPen(QPen(QColor(_NEXT), 1, Qt.PenStyle.DashLine))
            painter.drawLine(QLineF(x, middle - reach - text_height, x, middle + reach))
            write(x, middle - reach - 1.7 * text_height, tr("measure at {mm:g}", mm=self._next_mm), _NEXT)
