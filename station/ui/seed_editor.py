"""The tools that correct the seeds on a picture, for any bench."""

from collections.abc import Callable, Collection, Sequence
from functools import partial

from PyQt6.QtCore import QRectF, Qt, pyqtSignal
from PyQt6.QtGui import QImage, QKeySequence, QShortcut
from PyQt6.QtWidgets import QButtonGroup, QWidget

from station.core.language import phrase, tr
from station.ui.seed_canvas import Gesture, SeedCanvas, Tool
from station.ui.widgets import button, column, label, row

_WORDS = {
    Tool.LOOK: (
        phrase("Look"),
        phrase("Check that every seed, even a faint one, has one outline. Scroll to zoom, drag to pan."),
    ),
    Tool.SELECT: (phrase("Select"), phrase("Drag a box round seeds, or click them. Then choose Remove or Merge.")),
    Tool.ADD: (phrase("Add"), phrase("Click the middle of a seed that was missed.")),
    Tool.REMOVE: (
        phrase("Remove"),
        phrase("Click an outline that is no seed, or drag a box over many. Click a dashed one to bring it back."),
    ),
    Tool.SPLIT: (phrase("Split"), phrase("Click where two seeds touch inside one outline.")),
    Tool.MERGE: (phrase("Merge"), phrase("Drag a box round the parts of one seed.")),
    Tool.MOVE: (phrase("Move"), phrase("Drag an outline onto its seed.")),
    Tool.REGION: (
        phrase("Region"),
        phrase("Drag a box round the seeds, to search there alone. Click once to search the whole picture."),
    ),
    Tool.RULER: (phrase("Ruler"), phrase("To set the scale, drag along something of known length.")),
}


class SeedEditor(QWidget):
    """A canvas beside its tools. Each correction is a signal: the bench carries it out, and shows the seeds anew.

    Seeds are named by their keys, and points are in the picture's pixels.
    """

    picked = pyqtSignal(int)
    added = pyqtSignal(float, float)
    removed = pyqtSignal(list)
    restored = pyqtSignal(float, float)
    split = pyqtSignal(int, float, float)
    merged = pyqtSignal(list)
    moved = pyqtSignal(int, float, float)
    region_drawn = pyqtSignal(object)
    """With its left, top, width and height, or None for the whole picture."""
    measured = pyqtSignal(float)
    undone = pyqtSignal()
    redone = pyqtSignal()

    def __init__(self, tools: Collection[Tool] = tuple(Tool)) -> None:
        super().__init__()
        self.canvas = SeedCanvas()
        self.canvas.used.connect(self._use)
        self.hint = label(role="quiet", wrap=True)
        self.hint.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self._bounds = QRectF()

        self.tools = QButtonGroup(self)
        for tool in tools:
            name, _ = _WORDS[tool]
            entry = button(tr(name), partial(self._choose, tool), "small")
            entry.setParent(self)
            entry.setCheckable(True)
            self.tools.addButton(entry, tool.value)
        self.undo = button(tr("Undo"), self.undone.emit, "small")
        self.redo = button(tr("Redo"), self.redone.emit, "small")
        self.fit = button(tr("Fit"), self.canvas.fit, "small")

        self.undo.setToolTip("Ctrl+Z")
        self.redo.setToolTip("Ctrl+Y")
        self._add_key("Ctrl+Z", self.undo.click)
        self._add_key("Ctrl+Y", self.redo.click)
        self._add_key("Ctrl+Shift+Z", self.redo.click)
        self._add_key("Del", self._remove_selected)

        tool_column = column(*self.tools.buttons(), None, self.undo, self.redo, self.fit, spacing=4)
        self.setLayout(column((row(tool_column, (self.canvas, 1), spacing=6), 1), self.hint, spacing=6))
        self.pick(Tool.LOOK)

    def show_image(self, image: QImage | None, placeholder: str = "") -> None:
        """Show another picture, whole, with the tool that changes nothing."""
        self.canvas.placeholder = placeholder
        self.canvas.set_image(image)
        self.pick(Tool.LOOK)
        if image is not None:
            self._bounds = QRectF(image.rect())
            self.canvas.frame(self._bounds)
            self.canvas.fit()

    def show_region(self, region: Sequence[int] | None) -> None:
        """Draw the left, top, width and height that are searched."""
        self.canvas.region = QRectF(*region) if region else None
        self.canvas.update()

    def show_tools(self, shown: bool) -> None:
        for widget in (*self.tools.buttons(), self.hint, self.undo, self.redo, self.fit):
            widget.setVisible(shown)

    def allow(self, *, undo: bool, redo: bool) -> None:
        self.undo.setEnabled(undo)
        self.redo.setEnabled(redo)

    def select(self, keys: Collection[int]) -> None:
        self.canvas.selected = set(keys)
        self.canvas.update()

    def pick(self, tool: Tool) -> None:
        _, hint = _WORDS[tool]
        self.canvas.tool = tool
        self.canvas.setCursor(Qt.CursorShape.OpenHandCursor if tool is Tool.LOOK else Qt.CursorShape.CrossCursor)
        self.tools.button(tool.value).setChecked(True)
        self.hint.setText(tr(hint) if tool is Tool.LOOK else f"{tr(hint)} {tr('Ctrl+Z undoes.')}")

    def _add_key(self, keys: str, action: Callable[[], object]) -> None:
        QShortcut(QKeySequence(keys), self).activated.connect(action)

    def _choose(self, tool: Tool) -> None:
        """After Select, Remove and Merge act on the selected seeds at once."""
        selected = sorted(self.canvas.selected) if self.canvas.tool is Tool.SELECT else []
        if tool is Tool.REMOVE and selected:
            self.removed.emit(selected)
            tool = Tool.SELECT
        elif tool is Tool.MERGE and len(selected) > 1:
            self.merged.emit(selected)
            tool = Tool.SELECT
        self.pick(tool)

    def _remove_selected(self) -> None:
        if self.canvas.selected:
            self.removed.emit(sorted(self.canvas.selected))

    def _use(self, gesture: Gesture) -> None:
        if gesture.is_drag:
            self._dragged(gesture)
        else:
            self._clicked(gesture)

    def _clicked(self, gesture: Gesture) -> None:
        point = gesture.drag.p1()
        seed = gesture.seed
        match self.canvas.tool:
            case Tool.LOOK if seed:
                self.select([seed.key])
                self.picked.emit(seed.key)
            case Tool.SELECT:
                self.select(self.canvas.selected ^ {seed.key} if seed else ())
            case Tool.ADD:
                self.added.emit(point.x(), point.y())
            case Tool.REMOVE if seed:
                self.removed.emit([seed.key])
            case Tool.REMOVE if self.canvas.was_removed_at(point):
                self.restored.emit(point.x(), point.y())
            case Tool.SPLIT if seed:
                self.split.emit(seed.key, point.x(), point.y())
            case Tool.REGION if self.canvas.region is not None:
                self.region_drawn.emit(None)

    def _dragged(self, gesture: Gesture) -> None:
        drag = gesture.drag
        seed = gesture.seed
        boxed = self.canvas.keys_in(gesture.box)
        match self.canvas.tool:
            case Tool.SELECT:
                self.select(boxed)
            case Tool.REMOVE if boxed:
                self.removed.emit(boxed)
            case Tool.MERGE if len(boxed) > 1:
                self.merged.emit(boxed)
            case Tool.MOVE if seed:
                self.moved.emit(seed.key, seed.x + drag.dx(), seed.y + drag.dy())
            case Tool.REGION:
                box = gesture.box.intersected(self._bounds).toRect()
                self.region_drawn.emit((box.left(), box.top(), box.width(), box.height()))
            case Tool.RULER:
                self.measured.emit(drag.length())
            case Tool.ADD | Tool.SPLIT | Tool.REMOVE:  # A hand that moved while it clicked.
                self._clicked(gesture)
