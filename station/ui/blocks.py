"""Report blocks on screen, so that the window says what the report will say."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QPixmap
from PyQt6.QtWidgets import QFormLayout, QScrollArea, QWidget

from station.core.reports.model import Block, Conclusion, Facts, Figure, Gallery, Paragraph, Table
from station.ui.widgets import DataTable, column, label, panel, row

_PIXELS_PER_MM = 4.4


def drawn(blocks: Iterable[Block]) -> list[Block]:
    """The blocks with their figures drawn already. Call it from a worker, so that the window need not draw them."""
    ready = []
    for block in blocks:
        if isinstance(block, Gallery):
            block = replace(block, figures=[_drawn_figure(figure) for figure in block.figures])
        ready.append(block)
    return ready


def _drawn_figure(figure: Figure) -> Figure:
    data = figure.draw()
    return replace(figure, draw=lambda: data)


class BlocksView(QScrollArea):
    """A scrolling column of report blocks. It keeps its position when they are replaced."""

    def __init__(self) -> None:
        super().__init__()
        self.setWidgetResizable(True)
        self.blocks: Sequence[Block] = ()

    def show_blocks(self, blocks: Sequence[Block]) -> None:
        self.blocks = blocks
        position = self.verticalScrollBar().value()
        widgets = filter(None, map(_widget, blocks))
        content = panel(column(*widgets, None, spacing=16))
        content.layout().setContentsMargins(0, 0, 10, 0)
        self.setWidget(content)
        self.verticalScrollBar().setValue(position)


def _widget(block: Block) -> QWidget | None:
    """A block on screen. None for those that serve only on paper."""
    match block:
        case Conclusion():
            return _card(block)
        case Paragraph():
            return label(block.text, wrap=True)
        case Facts():
            return _facts(block)
        case Table():
            return _table(block)
        case Gallery():
            return _gallery(block)
    return None


def _card(conclusion: Conclusion) -> QWidget:
    title = label(conclusion.title, "quiet")
    headline = label(conclusion.headline, "headline", wrap=True)
    text = label(conclusion.text, wrap=True)
    card = panel(column(title, headline, text, margin=12, spacing=4), "finding")
    card.setProperty("tone", conclusion.tone)
    return card


def _facts(facts: Facts) -> QWidget:
    form = QFormLayout()
    form.setContentsMargins(0, 0, 0, 0)
    for name, value in facts.rows:
        form.addRow(label(name, "quiet"), label(value, wrap=True))
    return panel(form)


def _table(block: Table) -> QWidget:
    fills_width = len(block.columns) == 1
    table = DataTable(block.columns, stretch=0 if fills_width else None)
    table.fill(block.rows)
    table.fit_rows()
    layout = column(label(block.title, "heading"), table if fills_width else row(table, None), spacing=5)
    if block.note:
        layout.addWidget(label(block.note, "quiet", wrap=True))
    return panel(layout)


def _gallery(gallery: Gallery) -> QWidget:
    pictures = [_picture(figure, gallery.height_mm) for figure in gallery.figures]
    layout = column()
    for first in range(0, len(pictures), gallery.columns):
        layout.addLayout(row(*pictures[first : first + gallery.columns], None))
    return panel(layout)


def _picture(figure: Figure, height_mm: int) -> QWidget:
    view = label()
    pixmap = QPixmap()
    pixmap.loadFromData(figure.draw())
    ratio = view.devicePixelRatioF()
    height = round(height_mm * _PIXELS_PER_MM * ratio)
    pixmap = pixmap.scaledToHeight(height, Qt.TransformationMode.SmoothTransformation)
    pixmap.setDevicePixelRatio(ratio)
    view.setPixmap(pixmap)
    if figure.suffix == "jpg":  # A photograph has its caption below, and a plot has it above.
        layout = column(view, label(figure.caption, "quiet", wrap=True), None, spacing=2)
    else:
        layout = column(label(figure.caption, "heading"), view, spacing=5)
    return panel(layout, width=round(pixmap.width() / ratio))
