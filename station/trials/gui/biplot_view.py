"""A biplot that zooms and pans, places its labels anew each time, and shows the region under the pointer."""

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF, QWheelEvent
from PyQt6.QtWidgets import QWidget

from station.core.language import fill_in
from station.trials.report.biplot import Biplot, BiplotMark, label_places


class BiplotView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setMouseTracking(True)
        self.setMinimumHeight(200)
        self.plot: Biplot | None = None
        self.pointed: BiplotMark | None = None
        self._zoom = 1.0
        self._shift = np.zeros(2)
        self._last = np.zeros(2)
        self._labels: tuple[bytes, list[tuple[BiplotMark, QRectF]]] = (b"", [])

    def show_plot(self, plot: Biplot | None) -> None:
        self.plot = plot
        self.pointed = None
        self._labels = (b"", [])
        self._places = np.array([mark.at for mark in plot.marks] if plot else [])
        self.show_all()

    def show_all(self) -> None:
        self._zoom = 1.0
        self._shift = np.zeros(2)
        self.update()

    @property
    def _size(self) -> np.ndarray:
        return np.array([self.width(), self.height()], float)

    def pixels(self, places: np.ndarray) -> np.ndarray:
        low = self._places.min(axis=0)
        high = self._places.max(axis=0)
        scale = (self._size - [140, 60]) / np.maximum(high - low, 1e-9 * (high - low).max() or 1)
        scale = (scale.min() if self.plot.is_square else scale) * self._zoom * np.array([1, -1])
        return self._size / 2 + self._shift + (places - (low + high) / 2) * scale

    def labels(self) -> list[tuple[BiplotMark, QRectF]]:
        points = self.pixels(self._places)
        metrics = self.fontMetrics()
        inside = np.flatnonzero(((points > 0) & (points < self._size)).all(axis=1))
        if points.tobytes() != self._labels[0]:
            marks = [self.plot.marks[index] for index in inside]
            sizes = np.array([[metrics.horizontalAdvance(mark.label) + 3, metrics.height() - 2] for mark in marks])
            placed = zip(marks, label_places(points[inside], sizes, self._size) if marks else [], sizes, strict=True)
            self._labels = (
                points.tobytes(),
                [(mark, QRectF(*(at - size / 2), *size)) for mark, at, size in placed if at is not None],
            )
        return self._labels[1]

    def paintEvent(self, event: QPaintEvent | None) -> None:
        painter = QPainter(self)
        painter.fillRect(self.rect(), QColor("white"))
        if self.plot is None:
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        origin = QPointF(*self.pixels(np.array(self.plot.origin)))
        painter.setPen(QColor("#8a989c"))
        painter.drawLine(QPointF(0, origin.y()), QPointF(self.width(), origin.y()))
        painter.drawLine(QPointF(origin.x(), 0), QPointF(origin.x(), self.height()))
        painter.drawText(
            self.rect().adjusted(6, 4, -6, -4),
            Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom,
            f"{self.plot.titles[0]} →",
        )
        painter.drawText(self.rect().adjusted(6, 4, -6, -4), Qt.AlignmentFlag.AlignLeft, f"↑ {self.plot.titles[1]}")
        for mark, (x, y) in zip(self.plot.marks, self.pixels(self._places), strict=True):
            if mark.region is not None and (mark is self.pointed or (mark.is_outlined and self.pointed is None)):
                painter.setPen(_tinted(mark, 220 if self.pointed else 60))
                painter.setBrush(_tinted(mark, 40 if self.pointed else 8))
                painter.drawPolygon(QPolygonF([QPointF(*at) for at in self.pixels(mark.region)]))
            painter.setPen(_tinted(mark, 90))
            painter.setBrush(QColor(mark.colour))
            if not mark.is_environment:
                painter.drawEllipse(QPointF(x, y), 3, 3)
                continue
            painter.drawPolygon(QPolygonF([QPointF(x, y - 5), QPointF(x - 4.5, y + 3), QPointF(x + 4.5, y + 3)]))
            if self.plot.is_square:
                painter.drawLine(origin, QPointF(x, y))
        for mark, box in self.labels():
            at = self.pixels(mark.at)
            painter.setPen(QPen(_tinted(mark, 120), 0.7))
            painter.drawLine(QPointF(*at), QPointF(*at.clip([box.left(), box.top()], [box.right(), box.bottom()])))
            painter.setPen(QColor(mark.colour))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, mark.label)
        if self.pointed:
            painter.setPen(QColor(self.pointed.colour))
            text = fill_in(
                "{name}:  {at:.4g}  ·  {at2:.3g}", name=self.pointed.name, at=self.pointed.at[0], at2=self.pointed.at[1]
            )
            painter.drawText(self.rect().adjusted(6, 4, -6, -4), Qt.AlignmentFlag.AlignBottom, text)

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        at = np.array([event.position().x(), event.position().y()])
        if event.buttons():
            self._shift = self._shift + at - self._last
        elif self.plot:
            distances = np.hypot(*(self.pixels(self._places) - at).T)
            self.pointed = self.plot.marks[distances.argmin()] if distances.min() < 14 else None
        self._last = at
        self.update()

    def wheelEvent(self, event: QWheelEvent | None) -> None:
        factor = float(np.clip(self._zoom * 1.002 ** event.angleDelta().y(), 0.4, 100)) / self._zoom
        held = np.array([event.position().x(), event.position().y()]) - self._size / 2
        self._zoom = self._zoom * factor
        self._shift = held + (self._shift - held) * factor
        self.update()


def _tinted(mark: BiplotMark, alpha: int) -> QColor:
    colour = QColor(mark.colour)
    colour.setAlpha(alpha)
    return colour
