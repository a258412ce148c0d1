"""A biplot that zooms and pans, places its labels anew each time, and shows the region under the pointer."""

import numpy as np
from PyQt6.QtCore import QPointF, QRect, QRectF, Qt
from PyQt6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF, QWheelEvent
from PyQt6.QtWidgets import QWidget

from station.core.language import fill_in
from station.trials.report.biplot import Biplot, BiplotMark, label_places

_MARGINS_PX = (140, 60)
_POINTING_REACH_PX = 14


class BiplotView(QWidget):
    """A widget that draws a biplot, for the mouse to zoom, pan and point at."""

    def __init__(self) -> None:
        super().__init__()
        self.setMouseTracking(True)
        self.setMinimumHeight(200)
        self.plot: Biplot | None = None
        self.pointed: BiplotMark | None = None
        self._zoom = 1.0
        self._shift = np.zeros(2)
        self._last_pointer = np.zeros(2)
        self._labels: list[tuple[BiplotMark, QRectF]] = []
        self._labelled_points = b""
        """The marks' pixels when the labels were last placed."""

    def show_plot(self, plot: Biplot | None) -> None:
        self.plot = plot
        self.pointed = None
        self._labels = []
        self._labelled_points = b""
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
        """Where places of the plot are in the widget."""
        low = self._places.min(axis=0)
        high = self._places.max(axis=0)
        least_span = 1e-9 * (high - low).max() or 1
        to_fit = (self._size - _MARGINS_PX) / np.maximum(high - low, least_span)
        if self.plot.is_square:
            to_fit = to_fit.min()
        scale = to_fit * self._zoom * np.array([1, -1])  # The screen's y runs down.
        return self._size / 2 + self._shift + (places - (low + high) / 2) * scale

    def labels(self) -> list[tuple[BiplotMark, QRectF]]:
        """The visible marks whose labels have room, each with its label's box."""
        points = self.pixels(self._places)
        if points.tobytes() != self._labelled_points:
            self._labels = self._place_labels(points)
            self._labelled_points = points.tobytes()
        return self._labels

    def _place_labels(self, points: np.ndarray) -> list[tuple[BiplotMark, QRectF]]:
        visible = np.flatnonzero(((points > 0) & (points < self._size)).all(axis=1))
        marks = [self.plot.marks[index] for index in visible]
        if not marks:
            return []
        metrics = self.fontMetrics()
        sizes = np.array([[metrics.horizontalAdvance(mark.label) + 3, metrics.height() - 2] for mark in marks])
        centres = label_places(points[visible], sizes, self._size)
        return [
            (mark, QRectF(*(centre - size / 2), *size))
            for mark, centre, size in zip(marks, centres, sizes, strict=True)
            if centre is not None
        ]

    def paintEvent(self, event: QPaintEvent | None) -> None:
        painter = QPainter(self)
        painter.fillRect(self.rect(), QColor("white"))
        if self.plot is None:
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        origin = QPointF(*self.pixels(np.array(self.plot.origin)))
        self._paint_axes(painter, origin)
        for mark, (x, y) in zip(self.plot.marks, self.pixels(self._places), strict=True):
            self._paint_region(painter, mark)
            self._paint_mark(painter, mark, x, y, origin)
        for mark, box in self.labels():
            self._paint_label(painter, mark, box)
        if self.pointed:
            x, y = self.pointed.at
            painter.setPen(QColor(self.pointed.colour))
            text = fill_in("{name}:  {x:.4g}  ·  {y:.3g}", name=self.pointed.name, x=x, y=y)
            painter.drawText(self._text_frame, Qt.AlignmentFlag.AlignBottom, text)

    @property
    def _text_frame(self) -> QRect:
        return self.rect().adjusted(6, 4, -6, -4)

    def _paint_axes(self, painter: QPainter, origin: QPointF) -> None:
        painter.setPen(QColor("#8a989c"))
        painter.drawLine(QPointF(0, origin.y()), QPointF(self.width(), origin.y()))
        painter.drawLine(QPointF(origin.x(), 0), QPointF(origin.x(), self.height()))
        x_title, y_title = self.plot.titles
        painter.drawText(self._text_frame, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom, f"{x_title} →")
        painter.drawText(self._text_frame, Qt.AlignmentFlag.AlignLeft, f"↑ {y_title}")

    def _paint_region(self, painter: QPainter, mark: BiplotMark) -> None:
        """Draw the region of the mark under the pointer, or with none there, faintly those that are outlined."""
        is_shown = mark is self.pointed if self.pointed else mark.is_outlined
        if is_shown and mark.region is not None:
            painter.setPen(_tinted(mark, 220 if self.pointed else 60))
            painter.setBrush(_tinted(mark, 40 if self.pointed else 8))
            painter.drawPolygon(QPolygonF([QPointF(*at) for at in self.pixels(mark.region)]))

    def _paint_mark(self, painter: QPainter, mark: BiplotMark, x: float, y: float, origin: QPointF) -> None:
        """Draw a genotype as a dot, and an environment as a triangle, which in AMMI2 has a line from the origin."""
        painter.setPen(_tinted(mark, 90))
        painter.setBrush(QColor(mark.colour))
        if mark.is_environment:
            painter.drawPolygon(QPolygonF([QPointF(x, y - 5), QPointF(x - 4.5, y + 3), QPointF(x + 4.5, y + 3)]))
            if self.plot.is_square:
                painter.drawLine(origin, QPointF(x, y))
        else:
            painter.drawEllipse(QPointF(x, y), 3, 3)

    def _paint_label(self, painter: QPainter, mark: BiplotMark, box: QRectF) -> None:
        at = self.pixels(mark.at)
        nearest_in_box = at.clip([box.left(), box.top()], [box.right(), box.bottom()])
        painter.setPen(QPen(_tinted(mark, 120), 0.7))
        painter.drawLine(QPointF(*at), QPointF(*nearest_in_box))
        painter.setPen(QColor(mark.colour))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, mark.label)

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        at = np.array([event.position().x(), event.position().y()])
        if event.buttons():
            self._shift = self._shift + at - self._last_pointer
        elif self.plot:
            distances = np.hypot(*(self.pixels(self._places) - at).T)
            self.pointed = self.plot.marks[distances.argmin()] if distances.min() < _POINTING_REACH_PX else None
        self._last_pointer = at
        self.update()

    def wheelEvent(self, event: QWheelEvent | None) -> None:
        """Zoom about the pointer."""
        factor = float(np.clip(self._zoom * 1.002 ** event.angleDelta().y(), 0.4, 100)) / self._zoom
        held = np.array([event.position().x(), event.position().y()]) - self._size / 2
        self._zoom = self._zoom * factor
        self._shift = held + (self._shift - held) * factor
        self.update()


def _tinted(mark: BiplotMark, alpha: int) -> QColor:
    colour = QColor(mark.colour)
    colour.setAlpha(alpha)
    return colour
