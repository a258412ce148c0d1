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
_LEAST_ELLIPSE_SHARE = 0.02
"""Of the picture's width and height. A smaller drag leaves the ellipse as it is."""


class Marking(Enum):
    """What a drag on the picture draws."""

    NONE = auto()
    ELLIPSE = auto()
    BOX = auto()
    LINE = auto()


class Preview(ImageView):
    """A picture on which the operator drags the ellipse, the card's box or a known length."""

    ellipse_moved = pyqtSignal(Ellipse)
    marked = pyqtSignal()
    """A drag has ended."""

    def __init__(self, ellipse: Ellipse) -> None:
        super().__init__()
        self.ellipse = ellipse
        self.marking = Marking.ELLIPSE
        self.drawn = QLineF()
        self._area = QRectF()
        self._ellipse_at_press: Ellipse | None = None  # Only for a drag that began inside it.
        self._dragging = False

    def show_picture(self, image: QImage) -> None:
        area = QRectF(image.rect()).translated(-0.5, -0.5)  # Coordinates count from the first pixel's centre.
        if area != self._area:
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
        """The rectangle that was dragged, within the picture."""
        return QRectF(self.drawn.p1(), self.drawn.p2()).normalized().intersected(self._area)

    def paint_over(self, painter: QPainter) -> None:
        painter.setPen(thin_pen(_MARK, 2))
        if self.marking is Marking.ELLIPSE:
            width = self._area.width()
            height = self._area.height()
            centre = QPointF(self.ellipse.x * width - 0.5, self.ellipse.y * height - 0.5)
            painter.drawEllipse(centre, self.ellipse.width * width / 2, self.ellipse.height * height / 2)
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
        self.drawn = QLineF(point, point)
        self._ellipse_at_press = self.ellipse if self._is_in_ellipse(point) else None

    def _is_in_ellipse(self, point: QPointF) -> bool:
        across = (point.x() / self._area.width() - self.ellipse.x) / self.ellipse.width
        down = (point.y() / self._area.height() - self.ellipse.y) / self.ellipse.height
        return bool(np.hypot(across, down) < 0.5)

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
        """Move the ellipse if the drag began inside it, and otherwise draw a new one."""
        sides = np.array([self._area.width(), self._area.height()])
        if self._ellipse_at_press:
            shift = (self.drawn.dx(), self.drawn.dy()) / sides
            centre = np.add((self._ellipse_at_press.x, self._ellipse_at_press.y), shift)
            size = np.array([self._ellipse_at_press.width, self._ellipse_at_press.height])
        else:
            box = self.box
            centre = (box.center().x() + 0.5, box.center().y() + 0.5) / sides
            size = (box.width(), box.height()) / sides
        if size.min() >= _LEAST_ELLIPSE_SHARE:
            self.ellipse = Ellipse(*np.clip([*centre, *size], 0, 1).round(4).tolist())
            self.ellipse_moved.emit(self.ellipse)


class HistogramView(QWidget):
    """The seven channels' histograms, side by side."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(76)
        self.counts: np.ndarray | None = None
        self._channels = [
            (tr("Grey"), QColor("#56666a")),
            (tr("Red"), QColor("#c8352b")),
            (tr("Green"), QColor("#1f8a48")),
            (tr("Blue"), QColor("#2864c8")),
            (tr("Hue"), QColor("#9a4fb0")),
            (tr("Saturation"), QColor("#c07800")),
            (tr("Intensity"), QColor("#16302f")),
        ]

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
                caption = QRectF(area.left(), height, area.width(), self.height() - height)
                painter.drawText(caption, Qt.AlignmentFlag.AlignCenter, name)
                if self.counts is not None:
                    painter.drawPolyline(_curve(self.counts[index], area))


def _curve(counts: np.ndarray, area: QRectF) -> QPolygonF:
    """A histogram as a line that nearly fills the area, with its bins taken in pairs."""
    paired = counts.reshape(-1, 2).sum(axis=1)
    xs = np.linspace(area.left(), area.right(), len(paired))
    ys = (area.height() - 1) * (1 - 0.95 * paired / max(paired.max(), 1))
    return QPolygonF(list(map(QPointF, xs.tolist(), ys.tolist())))
