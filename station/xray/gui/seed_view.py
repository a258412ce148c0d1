"""One enlarged seed beside its place on the sheet, with zoom and window/level."""

from dataclasses import dataclass

import numpy as np
from PyQt6.QtCore import QPointF, QRectF, Qt
from PyQt6.QtGui import QColor, QImage, QPainter
from PyQt6.QtWidgets import QFormLayout, QSlider, QWidget

from station.core.lab import Lab
from station.core.language import fill_in, tr
from station.ui.image_view import ImageView, thin_pen, to_image
from station.ui.seed_canvas import polygon_of
from station.ui.widgets import button, label, row
from station.xray.records.sheets import Seed, Sheet
from station.xray.workflow import sheets

_MARK = QColor("#ffd23c")
_THUMBNAIL = 600


@dataclass(frozen=True)
class LoadedSheet:
    """A sheet's pixels, read and ready to show."""

    picture: sheets.SheetPicture
    thumbnail: QImage
    seed_size: float
    """Of the sheet's larger seeds. All are shown at one scale, so that a small seed looks small."""

    @classmethod
    def load(cls, lab: Lab, sheet: Sheet, seeds: list[Seed]) -> "LoadedSheet":
        picture = sheets.picture(lab, sheet)
        thumbnail = to_image(picture.shown()).scaled(
            _THUMBNAIL, _THUMBNAIL, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        )
        lengths = [np.ptp(seed.outline, axis=0).max() for seed in seeds]
        return cls(picture, thumbnail, seed_size=float(np.percentile(lengths, 90)))


class _MarkedView(ImageView):
    """An image view that marks only the corners of a box, and so hides nothing of the seed."""

    mark = QRectF()

    def paint_over(self, painter: QPainter) -> None:
        painter.setPen(thin_pen(_MARK, 2))
        reach = 0.22 * min(self.mark.width(), self.mark.height())
        for x, across in ((self.mark.left(), reach), (self.mark.right(), -reach)):
            for y, down in ((self.mark.top(), reach), (self.mark.bottom(), -reach)):
                painter.drawPolyline(QPointF(x + across, y), QPointF(x, y), QPointF(x, y + down))


class SeedViewer(QWidget):
    """The controls for looking at one seed. Its owner lays out ``enlarged``, ``place`` and ``caption``."""

    def __init__(self) -> None:
        super().__init__()
        self.enlarged = _MarkedView()
        self.place = _MarkedView()
        self.place.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.caption = label(role="quiet", wrap=True)
        self.seed: Seed | None = None
        self._sheet: LoadedSheet | None = None
        self._box = (0, 0, 1, 1)
        self.level = QSlider(Qt.Orientation.Horizontal)
        self.window_width = QSlider(Qt.Orientation.Horizontal)
        for slider in (self.level, self.window_width):
            slider.setRange(-100, 100)
            slider.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            slider.valueChanged.connect(self._draw)
        buttons = [
            button(tr("Zoom in"), lambda: self.enlarged.zoom_by(1.25)),
            button(tr("Zoom out"), lambda: self.enlarged.zoom_by(0.8)),
            button(tr("Reset"), self.reset),
        ]
        for each in buttons:
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        form.addRow(tr("Level"), self.level)
        form.addRow(tr("Window"), self.window_width)
        form.addRow(row(*buttons, spacing=4))

    def reset(self) -> None:
        self.level.setValue(0)
        self.window_width.setValue(0)
        self.enlarged.fit()

    def clear(self, message: str = "") -> None:
        self.seed = None
        self._sheet = None
        self.enlarged.placeholder = message
        self.caption.clear()
        for view in (self.enlarged, self.place):
            view.set_image(None)

    def show_seed(self, sheet: Sheet, seed: Seed, loaded: LoadedSheet) -> None:
        self.seed = seed
        self._sheet = loaded
        bounds = polygon_of(seed.outline).boundingRect()
        size = max(loaded.seed_size, bounds.width(), bounds.height(), 8)
        centre = bounds.center()
        height, width = loaded.picture.grey.shape
        reach = 2 * size
        corners = [centre.x() - reach, centre.y() - reach, centre.x() + reach, centre.y() + reach]
        self._box = tuple(np.clip(corners, 0, [width, height, width, height]).astype(int).tolist())
        margin = 0.07 * size
        self.enlarged.mark = bounds.adjusted(-margin, -margin, margin, margin)
        self.enlarged.frame(QRectF(centre.x() - 0.7 * size, centre.y() - 0.7 * size, 1.4 * size, 1.4 * size))
        self._draw()

        shrink = loaded.thumbnail.width() / width
        mark = self.enlarged.mark
        self.place.mark = QRectF(mark.topLeft() * shrink, mark.bottomRight() * shrink).adjusted(-4, -4, 4, 4)
        self.place.set_image(loaded.thumbnail)
        self.place.frame(QRectF(loaded.thumbnail.rect()))

        if seed.row:
            where = tr("Seed {seed}: sheet {sheet}, row {row}, column {column}")
        else:
            where = tr("Seed {seed}: sheet {sheet}")
        text = fill_in(where, seed=seed.number, sheet=sheet.number, row=seed.row, column=seed.column)
        self.caption.setText(tr("{place}. Cut by the frame.", place=text) if seed.cut_by_frame else text)

    def _draw(self) -> None:
        """Draw the seed in the sheet's window of greys. In its own, an empty seed would be stretched to look full."""
        if self._sheet is None:
            return
        low, high = self._sheet.picture.window
        middle = low + (high - low) * (0.5 + self.level.value() / 180)
        widening = self.window_width.value()
        steps_per_doubling = 100 if widening > 0 else 25
        half = (high - low) / 2 * 2 ** (widening / steps_per_doubling)
        pixels = self._sheet.picture.shown((middle - half, middle + half), self._box)
        self.enlarged.set_image(to_image(pixels), *self._box[:2])
