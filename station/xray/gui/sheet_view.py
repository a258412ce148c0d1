"""A sheet with its numbered seeds, and the gestures that correct them."""

from enum import Enum, auto

from PyQt6.QtCore import QLineF, QPointF, QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QColor, QMouseEvent, QPainter, QPolygonF

from station.ui.image_view import ImageView, thin_pen
from station.xray.records.sheets import Seed

_FOUND = QColor("#3cdc96")
_FLAGGED = QColor("#ffa028")
_REMOVED = QColor("#c0c8c8")
_SELECTED = QColor("#58b6ff")


class Tool(Enum):
    """What a click or a drag on the sheet does."""

    LOOK = auto()
    ADD = auto()
    REMOVE = auto()
    SPLIT = auto()
    MOVE = auto()
    RULER = auto()


def polygon_of(seed: Seed) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in seed.outline])


class SheetView(ImageView):
    """A radiograph with its seeds' outlines and numbers. It reports gestures, and changes nothing itself."""

    used = pyqtSignal(Tool, object, QPointF, QPointF)
    """The tool, the seed under the press if any, and where the press began and ended."""

    def __init__(self) -> None:
        super().__init__()
        self.tool = Tool.LOOK
        self.selected: Seed | None = None
        self._seeds: list[tuple[Seed, QPolygonF]] = []
        self._removed: list[QPolygonF] = []
        self._flagged: set[int] = set()
        self._drag: QLineF | None = None

    def set_seeds(self, seeds: list[Seed], flagged: set[int], removed: list[Seed]) -> None:
        self._seeds = [(seed, polygon_of(seed)) for seed in seeds]
        self._flagged = flagged
        self.selected = None
        # What was split, or marked anew, is not offered for restoring.
        self._removed = [
            outline
            for outline in map(polygon_of, removed)
            if not any(outline.containsPoint(QPointF(seed.x, seed.y), Qt.FillRule.OddEvenFill) for seed in seeds)
        ]
        self.update()

    def seed_at(self, point: QPointF) -> Seed | None:
        """Of overlapping seeds, the one whose centre is nearest."""
        here = [seed for seed, outline in self._seeds if outline.containsPoint(point, Qt.FillRule.OddEvenFill)]
        return min(here, key=lambda seed: QLineF(point, QPointF(seed.x, seed.y)).length(), default=None)

    def was_removed_at(self, point: QPointF) -> bool:
        return any(outline.containsPoint(point, Qt.FillRule.OddEvenFill) for outline in self._removed)

    def paint_over(self, painter: QPainter) -> None:
        painter.setPen(thin_pen(_REMOVED, 1, Qt.PenStyle.DashLine))
        for outline in self._removed:
            painter.drawPolygon(outline)
        for seed, outline in self._seeds:
            colour = _FLAGGED if seed.id in self._flagged else _FOUND
            painter.setPen(thin_pen(_SELECTED, 3) if seed is self.selected else thin_pen(colour))
            painter.drawPolygon(outline)
        if self._drag is not None and self.tool in (Tool.MOVE, Tool.RULER):
            painter.setPen(thin_pen(_SELECTED, 2))
            painter.drawLine(self._drag)
            if self.tool is Tool.MOVE and (moved := self.seed_at(self._drag.p1())):
                painter.drawPolygon(polygon_of(moved).translated(self._drag.dx(), self._drag.dy()))
        self._paint_numbers(painter)

    def _paint_numbers(self, painter: QPainter) -> None:
        """Write the numbers in screen pixels, so that they keep their size at any zoom."""
        to_screen = painter.transform()
        metrics = painter.fontMetrics()
        painter.resetTransform()
        painter.setPen(QColor("#fff578"))
        for seed, outline in self._seeds:
            box = QRectF(0, 0, metrics.horizontalAdvance(str(seed.number)) + 4, metrics.height() - 2)
            box.moveCenter(to_screen.map(QPointF(seed.x, seed.y)))
            box.moveTop(min(box.top(), to_screen.mapRect(outline.boundingRect()).top() + 3))
            painter.fillRect(box, QColor(0, 0, 0, 190))
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, str(seed.number))

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        assert event is not None
        left = event.button() is Qt.MouseButton.LeftButton
        self._drag = QLineF(self.point_of(event), self.point_of(event)) if left and self.has_image else None
        if self.tool is Tool.LOOK or not left:
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent | None) -> None:
        """Ignore the second click, which would restore the seed that the first removed."""

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        super().mouseMoveEvent(event)
        if event and self._drag is not None:
            self._drag.setP2(self.point_of(event))
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        super().mouseReleaseEvent(event)
        drag = self._drag
        self._drag = None
        if event and drag is not None:
            self.used.emit(self.tool, self.seed_at(drag.p1()), drag.p1(), self.point_of(event))
        self.update()
