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
    """With the figures drawn already. Call it from a worker."""

    def kept(figure: Figure) -> Figure:
        data = figure.draw()
        return replace(figure, draw=lambda: data)

    return [
        replace(block, figures=list(map(kept, block.figures))) if isinstance(block, Gallery) else block
        for block in blocks
    ]


class BlocksView(QScrollArea):
    def __init__(self) -> None:
        super().__init__()
        self.setWidgetResizable(True)
        self.blocks: Sequence[Block] = ()

    def show_blocks(self, blocks: Sequence[Block]) -> None:
        self.blocks = blocks
        position = self.verticalScrollBar().value()
        content = panel(column(*filter(None, map(_widget, blocks)), None, spacing=16))
        content.layout().setContentsMargins(0, 0, 10, 0)
        self.setWidget(content)
        self.verticalScrollBar().setValue(position)


def _widget(block: Block) -> QWidget | None:
    match block:
        case Conclusion():
            lines = (
                label(block.title, "quiet"),
                label(block.headline, "headline", wrap=True),
                label(block.text, wrap=True),
            )
            card = panel(column(*lines, margin=12, spacing=4), "finding")
            card.setProperty("tone", block.tone)
            return card
        case Paragraph():
            return label(block.text, wrap=True)
        case Facts():
            form = QFormLayout()
            form.setContentsMargins(0, 0, 0, 0)
            for name, value in block.rows:
                form.addRow(label(name, "quiet"), label(value, wrap=True))
            return panel(form)
        case Table():
            table = DataTable(block.columns, stretch=0 if len(block.columns) == 1 else None)
            table.fill(block.rows)
            table.fit_rows()
            note = [label(block.note, "quiet", wrap=True)] if block.note else []
            placed = table if len(block.columns) == 1 else row(table, None)
            return panel(column(label(block.title, "heading"), placed, *note, spacing=5))
        case Gallery():
            pictures = [_picture(figure, block.height_mm) for figure in block.figures]
            strips = (pictures[first : first + block.columns] for first in range(0, len(pictures), block.columns))
            return panel(column(*(row(*strip, None) for strip in strips)))
    return None


def _picture(figure: Figure, height_mm: int) -> QWidget:
    view = label()
    pixmap = QPixmap()
    pixmap.loadFromData(figure.draw())
    ratio = view.devicePixelRatioF()
    pixmap = pixmap.scaledToHeight(
        round(height_mm * _PIXELS_PER_MM * ratio), Qt.TransformationMode.SmoothTransformation
    )
    pixmap.setDevicePixelRatio(ratio)
    view.setPixmap(pixmap)
    caption = label(figure.caption, "quiet", wrap=True) if figure.suffix == "jpg" else label(figure.caption, "heading")
    return panel(
        column(view, caption, None, spacing=2) if figure.suffix == "jpg" else column(caption, view, spacing=5),
        width=round(pixmap.width() / ratio),
    )
