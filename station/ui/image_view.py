"""A picture that can be zoomed with the wheel and dragged about."""

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QTransform, QWheelEvent
from PyQt6.QtWidgets import QSizePolicy, QWidget

_BACKGROUND = QColor("#0e1415")
_LEAST_ZOOM = 0.5
_MOST_ZOOM = 30
_ZOOM_PER_NOTCH = 1.2
_WHEEL_NOTCH = 120
"""In Qt's eighths of a degree."""


def to_image(pixels: np.ndarray) -> QImage:
    """A Qt image with its own copy of 8-bit grey or RGB pixels."""
    height, width = pixels.shape[:2]
    if pixels.ndim == 2:
        return QImage(pixels.tobytes(), width, height, width, QImage.Format.Format_Grayscale8).copy()
    image = QImage(pixels.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888)
    return image.convertToFormat(QImage.Format.Format_RGB32)


def thin_pen(colour: QColor, width: float = 1.5, style: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    """A pen that is as wide on screen at every zoom."""
    pen = QPen(colour, width, style)
    pen.setCosmetic(True)
    return pen


class ImageView(QWidget):
    """A picture to zoom and drag. It works in the pixels of the whole picture, with the centre of the first at 0, 0."""

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(160, 120)
        self.placeholder = ""
        self.zoom = 1.0
        self._image: QImage | None = None
        self._corner = QPointF()
        self._centre = QPointF()
        self._frame = QRectF(0, 0, 1, 1)
        self._grabbed: QPointF | None = None

    def set_image(self, image: QImage | None, left: int = 0, top: int = 0) -> None:
        """Show an image, which may be a crop that begins at ``left`` and ``top`` of the whole picture."""
        self._image = image
        self._corner = QPointF(left - 0.5, top - 0.5)
        self.update()

    @property
    def has_image(self) -> bool:
        return self._image is not None

    def frame(self, region: QRectF) -> None:
        """Centre the view on a region, which fills it at zoom 1."""
        self._frame = region
        self._centre = region.center()
        self.update()

    def fit(self) -> None:
        self.zoom = 1
        self.frame(self._frame)

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        zoom = min(max(self.zoom * factor, _LEAST_ZOOM), _MOST_ZOOM)
        if about is not None:
            self._centre = about + (self._centre - about) * (self.zoom / zoom)
        self.zoom = zoom
        self.update()

    def to_screen(self) -> QTransform:
        """The transform from the picture's pixels to the widget's."""
        scale = self.zoom * min(self.width() / self._frame.width(), self.height() / self._frame.height())
        x = self.width() / 2 - scale * self._centre.x()
        y = self.height() / 2 - scale * self._centre.y()
        return QTransform(scale, 0, 0, scale, x, y)

    def point_of(self, event: QMouseEvent | QWheelEvent) -> QPointF:
        """Where the mouse is, in the picture's pixels."""
        to_picture, _ = self.to_screen().inverted()
        return to_picture.map(event.position())

    def paint_over(self, painter: QPainter) -> None:
        """For a subclass to draw on the picture. The painter is in the picture's pixels."""

    def paintEvent(self, event: QPaintEvent | None) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), _BACKGROUND)
            if self._image is None:
                painter.setPen(QColor("#b7c6c3"))
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect().adjusted(30, 0, -30, 0), flags, self.placeholder)
                return
            painter.setRenderHints(QPainter.RenderHint.SmoothPixmapTransform | QPainter.RenderHint.Antialiasing)
            painter.setTransform(self.to_screen())
            painter.drawImage(self._corner, self._image)
            self.paint_over(painter)

    def wheelEvent(self, event: QWheelEvent | None) -> None:
        assert event is not None
        notches = event.angleDelta().y() / _WHEEL_NOTCH
        self.zoom_by(_ZOOM_PER_NOTCH**notches, self.point_of(event))

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        assert event is not None
        self._grabbed = self.point_of(event)

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        if event and self._grabbed is not None:
            self._centre += self._grabbed - self.point_of(event)
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        self._grabbed = None
