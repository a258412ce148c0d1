"""The live picture with its ellipse, and the live histograms."""

from enum import Enum, auto

import numpy as np
from PyQt6.QtCore import QLineF, QPointF, QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPolygonF
from PyQt6.QtWidgets import QWidget

from station.core.language import tr
from station.imaging.histograms import Ellipse
from station.ui.image_view import ImageView, thin_pen

_MARK = QColor("#ff2fd0")


class Marking(Enum):
    NONE = auto()
    ELLIPSE = auto()
    BOX = auto()
    LINE = auto()


class Preview(ImageView):
    ellipse_moved = pyqtSignal(Ellipse)
    marked = pyqtSignal()
    """A drag has ended."""

    def __init__(self, ellipse: Ellipse) -> None:
        super().__init__()
        self.ellipse = ellipse
        self.marking = Marking.ELLIPSE
        self.drawn = QLineF()
        self._area = QRectF()
        self._before: Ellipse | None = None
        self._dragging = False

    def show_picture(self, image: QImage) -> None:
        if (area := QRectF(image.rect()).translated(-0.5, -0.5)) != self._area:
            self._area = area
            self.zoom = 1
            self.frame(area)
        self.set_image(image)

    def start_marking(self, marking: Marking) -> None:
        self.marking = marking
        self.drawn = QLineF()
        self.update()

    @property
    def box(self) -> QRectF:
        return QRectF(self.drawn.p1(), self.drawn.p2()).normalized().intersected(self._area)

    def paint_over(self, painter: QPainter) -> None:
        painter.setPen(thin_pen(_MARK, 2))
        x, y, width, height = np.multiply(self.ellipse, (self._area.width(), self._area.height()) * 2).tolist()
        if self.marking is Marking.ELLIPSE:
            painter.drawEllipse(QPointF(x - 0.5, y - 0.5), width / 2, height / 2)
        elif self.marking is Marking.BOX:
            painter.drawRect(self.box)
        elif self.marking is Marking.LINE:
            painter.drawLine(self.drawn)

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        assert event is not None
        self._dragging = (
            event.button() is Qt.MouseButton.LeftButton and self.has_image and self.marking is not Marking.NONE
        )
        if not self._dragging:
            super().mousePressEvent(event)
            return
        point = self.point_of(event)
        shape = self.ellipse
        self.drawn = QLineF(point, point)
        away = np.hypot(
            (point.x() / self._area.width() - shape.x) / shape.width,
            (point.y() / self._area.height() - shape.y) / shape.height,
        )
        self._before = shape if away < 0.5 else None

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        super().mouseMoveEvent(event)
        if not (event and self._dragging):
            return
        self.drawn.setP2(self.point_of(event))
        if self.marking is Marking.ELLIPSE:
            self._drag_ellipse()
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        self.mouseMoveEvent(event)
        super().mouseReleaseEvent(event)
        if self._dragging:
            self._dragging = False
            self.marked.emit()

    def _drag_ellipse(self) -> None:
        """From inside it moves; from outside, a new one is drawn."""
        sides = np.array([self._area.width(), self._area.height()])
        if self._before:
            centre = np.add(self._before[:2], (self.drawn.dx(), self.drawn.dy()) / sides)
            size = np.array(self._before[2:])
        else:
            box = self.box
            centre = (box.center().x() + 0.5, box.center().y() + 0.5) / sides
            size = (box.width(), box.height()) / sides
        if size.min() >= 0.02:
            self.ellipse = Ellipse(*np.clip([*centre, *size], 0, 1).round(4).tolist())
            self.ellipse_moved.emit(self.ellipse)


class HistogramView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(76)
        self.counts: np.ndarray | None = None
        names = (
            tr("Grey"),
            tr("Red"),
            tr("Green"),
            tr("Blue"),
            tr("Hue"),
            tr("Saturation"),
            tr("Intensity"),
        )
        colours = "#56666a", "#c8352b", "#1f8a48", "#2864c8", "#9a4fb0", "#c07800", "#16302f"
        self._channels = list(zip(names, map(QColor, colours), strict=True))

    def show_counts(self, counts: np.ndarray | None) -> None:
        self.counts = counts
        self.update()

    def paintEvent(self, event: QPaintEvent | None) -> None:
        width = self.width() / len(self._channels)
        height = self.height() - self.fontMetrics().height() - 2
        with QPainter(self) as painter:
            for index, (name, colour) in enumerate(self._channels):
                area = QRectF(index * width, 0, width - 4, height)
                painter.fillRect(area, QColor("white"))
                painter.setPen(colour)
                painter.drawText(
                    QRectF(area.left(), height, area.width(), self.height() - height),
                    Qt.AlignmentFlag.AlignCenter,
                    name,
                )
                if self.counts is not None:
                    counts = self.counts[index].reshape(-1, 2).sum(axis=1)
                    ys = (height - 1) * (1 - 0.95 * counts / max(counts.max(), 1))
                    xs = np.linspace(area.left(), area.right(), len(counts))
                    painter.drawPolyline(QPolygonF(list(map(QPointF, xs.tolist(), ys.tolist()))))
