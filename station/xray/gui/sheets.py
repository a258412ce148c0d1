"""Checking, correcting and confirming the seeds of each sheet."""

from functools import partial

from PyQt6.QtCore import QLineF, QPointF, QRectF, Qt
from PyQt6.QtGui import QImage
from PyQt6.QtWidgets import QButtonGroup

from station.core.lab import Lab
from station.core.language import figure, fill_in, tr
from station.core.reports.model import Cell, number, percent
from station.core.text import number_ranges
from station.ui.image_view import to_image
from station.ui.widgets import DataTable, button, column, label, panel, restyle, row
from station.ui.workspace import Page, Workspace
from station.xray import steps
from station.xray.gui.intake import Intake
from station.xray.gui.scale import ScaleForm
from station.xray.gui.sheet_view import SheetView, Tool
from station.xray.records.sheets import Seed
from station.xray.results import SheetSeeds
from station.xray.workflow import seed_edits, sheets

_LEAST_DRAG = 3
"""In screen pixels."""


class SheetsTab(Page):
    """The tab that lists the lot's sheets, and shows one with its seeds and the tools that correct them."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._sheets: list[SheetSeeds] = []
        self._removed: dict[int, list[Seed]] = {}
        self._shown_id: int | None = None

        self.intake = Intake(workspace)
        self.list = DataTable([tr("Sheet"), tr("Seeds"), tr("State")], stretch=2)
        self.list.itemSelectionChanged.connect(self._show_sheet)
        self.withdraw = button(tr("Withdraw this sheet…"), self._withdraw)

        self.view = SheetView()
        self.view.used.connect(self._use)
        self.hint = label(role="quiet", wrap=True)

        self.about = label(wrap=True)
        self.flags = label(role="problem", wrap=True)
        self.seeds = DataTable()
        self.seeds.itemSelectionChanged.connect(self._select_seed)
        self.shelf = button(tr("Scale from the shelf…"), partial(self._set_scale, None))
        self.confirm = button(tr("Confirm the sheet"), self._confirm, "primary")

        self.tools = QButtonGroup(self)
        self._hints: dict[Tool, str] = {}
        self._add_tools()
        self._lay_out()
        self._pick(Tool.LOOK)

    def _add_tools(self) -> None:
        for tool, name, hint in (
            (
                Tool.LOOK,
                tr("Look"),
                tr("Check that every seed, even a faint one, has one outline. Scroll to zoom, drag to pan."),
            ),
            (Tool.ADD, tr("Add"), tr("Click the middle of a seed that was missed.")),
            (
                Tool.REMOVE,
                tr("Remove"),
                tr("Click an outline that is not a seed. Click a dashed one to bring it back."),
            ),
            (Tool.SPLIT, tr("Split"), tr("Click where two seeds touch inside one outline.")),
            (Tool.MOVE, tr("Move"), tr("Drag an outline onto its seed.")),
            (Tool.RULER, tr("Ruler"), tr("To set the scale, drag along something of known length.")),
        ):
            entry = button(name, partial(self._pick, tool))
            entry.setParent(self)
            entry.setCheckable(True)
            self.tools.addButton(entry, tool.value)
            self._hints[tool] = hint

    def _lay_out(self) -> None:
        self._toolbar = panel(row(*self.tools.buttons(), None, button(tr("Fit"), self.view.fit), spacing=4))
        left = panel(column(self.intake, (self.list, 1), self.withdraw), width=236)
        self._details = panel(column(self.about, self.flags, (self.seeds, 1), self.shelf, self.confirm), width=320)
        middle = column(self._toolbar, (self.view, 1), self.hint, spacing=6)
        self.setLayout(row(left, (middle, 1), self._details, margin=12, spacing=12))

    def refresh(self) -> None:
        def read(lab: Lab, code: str) -> tuple[list[SheetSeeds], dict[int, list[Seed]]]:
            found = sheets.of_lot(lab, code)
            return found, {content.sheet.id: sheets.removed_seeds(lab, content.sheet) for content in found}

        self.load(read, lambda loaded: self._show(*loaded))

    def forget(self) -> None:
        self._show([], {})

    @property
    def _current(self) -> SheetSeeds:
        return self._sheets[self.list.currentRow()]

    def _show(self, found: list[SheetSeeds], removed: dict[int, list[Seed]]) -> None:
        index = self._index_to_show(found)
        self._sheets = found
        self._removed = removed
        rows: list[list[Cell]] = [
            [
                content.sheet.number,
                len(content.seeds),
                tr("confirmed") if content.sheet.confirmed_by else tr("to check"),
            ]
            for content in found
        ]
        self.list.fill(rows, index if found else None)
        restyle(self.intake.choose, "role", "" if found else "primary")
        self._show_sheet()

    def _index_to_show(self, found: list[SheetSeeds]) -> int:
        """Stay on the sheet in view, unless another now waits to be checked in its place."""
        was_open = {content.sheet.id for content in self._sheets if content.sheet.confirmed_by is None}
        still_open = [index for index, content in enumerate(found) if content.sheet.confirmed_by is None]
        ids = [content.sheet.id for content in found]
        if self._shown_id not in ids:
            return still_open[0] if still_open else 0
        in_view = ids.index(self._shown_id)
        just_confirmed = self._shown_id in was_open and in_view not in still_open
        if still_open and (just_confirmed or not was_open):
            return still_open[0]
        return in_view

    def _show_sheet(self) -> None:
        for widget in (self._toolbar, self._details, self.hint, self.withdraw):
            widget.setVisible(bool(self._sheets))
        if not self._sheets:
            self._shown_id = None
            self.view.placeholder = tr(
                "Drop the X-ray exports here, or choose Import radiographs.\nDICOM, TIFF, JPEG and PNG are read."
            )
            self.view.set_image(None)
            return
        content = self._current
        sheet = content.sheet
        flags = content.flags
        if sheet.id != self._shown_id:
            self._shown_id = sheet.id
            self.view.placeholder = tr("Loading…")
            self.view.set_image(None)
            self._pick(Tool.LOOK)
            self.tasks.run_behind(
                lambda: to_image(sheets.picture(self.lab, sheet).shown()), partial(self._show_image, sheet.id)
            )
        self.view.set_seeds(content.seeds, set(flags), self._removed[sheet.id])
        self._describe(content)
        cut = number_ranges(seed.number for seed in content.seeds if seed.cut_by_frame)
        large = number_ranges(seed.number for seed in content.seeds if seed.id in flags and not seed.cut_by_frame)
        lines = []
        if cut:
            lines.append(tr("Cut by the frame, and counted: {seeds}", seeds=cut))
        if large:
            lines.append(tr("Large, perhaps two seeds: {seeds}", seeds=large))
        self.flags.setText("\n".join(lines))
        self.flags.setVisible(bool(lines))
        self.confirm.setEnabled(sheet.confirmed_by is None and self.view.has_image)
        text = tr("Confirmed") if sheet.confirmed_by else tr("Confirm the sheet (seeds: {count})")
        self.confirm.setText(fill_in(text, count=len(content.seeds)))

    def _describe(self, content: SheetSeeds) -> None:
        sheet = content.sheet
        numbers = tr("Seeds {numbers}") if sheet.numbers_fixed else tr("Seeds {numbers} (numbers provisional)")
        scale = tr("{mm:.4g} mm per pixel") if sheet.column_mm else tr("Scale unknown: sizes are in pixels")
        if content.seeds:
            found = fill_in(numbers, numbers=number_ranges(seed.number for seed in content.seeds))
        else:
            found = tr("No seeds")
        self.about.setText("\n".join([sheet.file_name, found, fill_in(scale, mm=sheet.column_mm)]))
        self.seeds.set_columns([tr("Seed"), tr("Size, {unit}", unit=content.unit), tr("Density"), tr("Fill, %")])
        size_format = ".2f" if sheet.column_mm else ".0f"
        rows: list[list[Cell]] = []
        for seed in content.seeds:
            length, width, _ = content.size(seed)
            size = f"{figure(length, size_format)} × {figure(width, size_format)}"
            rows.append([seed.number, size, number(seed.density, 2), percent(seed.fill, 0)])
        self.seeds.fill(rows)

    def _show_image(self, sheet_id: int, image: QImage) -> None:
        if sheet_id == self._shown_id:
            self.view.set_image(image)
            self.view.zoom = 1
            self.view.frame(QRectF(image.rect()))
            self.confirm.setEnabled(self._current.sheet.confirmed_by is None)

    def _pick(self, tool: Tool) -> None:
        self.view.tool = tool
        self.view.setCursor(Qt.CursorShape.OpenHandCursor if tool is Tool.LOOK else Qt.CursorShape.CrossCursor)
        self.tools.button(tool.value).setChecked(True)
        self.hint.setText(self._hints[tool])

    def _select_seed(self) -> None:
        self.view.selected = self._current.seeds[self.seeds.currentRow()] if self.seeds.selectedItems() else None
        self.view.update()

    def _use(self, tool: Tool, seed: Seed | None, start: QPointF, end: QPointF) -> None:
        sheet = self._current.sheet.number
        at = (start.x(), start.y())
        drag = QLineF(start, end)
        dragged = self.view.to_screen().map(drag).length() >= _LEAST_DRAG
        if tool is Tool.LOOK and seed:
            self.seeds.selectRow(self._current.seeds.index(seed))
        elif tool is Tool.ADD:
            self.change(lambda lab, code, why: seed_edits.add(lab, code, sheet, *at, why))
        elif tool is Tool.REMOVE and seed:
            self.change(lambda lab, code, why: seed_edits.remove(lab, code, sheet, seed.id, why))
        elif tool is Tool.REMOVE and self.view.was_removed_at(start):
            self.change(lambda lab, code, why: seed_edits.restore(lab, code, sheet, *at, why))
        elif tool is Tool.SPLIT and seed:
            self.change(lambda lab, code, why: seed_edits.split(lab, code, sheet, seed.id, at, why))
        elif tool is Tool.MOVE and seed and dragged:
            to = seed.x + drag.dx(), seed.y + drag.dy()
            self.change(lambda lab, code, why: seed_edits.move(lab, code, sheet, seed.id, *to, why))
        elif tool is Tool.RULER and dragged:
            self._set_scale(drag.length())

    def _set_scale(self, length_px: float | None) -> None:
        unscaled = [content.sheet.number for content in self._sheets if content.sheet.row_mm is None]
        ScaleForm(self, self.workspace, self._current.sheet, unscaled, length_px)

    def _confirm(self) -> None:
        sheet = self._current.sheet.number
        is_last = sum(content.sheet.confirmed_by is None for content in self._sheets) == 1

        def confirmed(_: object) -> None:
            if is_last:
                self.workspace.step_wanted.emit(steps.GRADE)

        self.confirm.setEnabled(False)
        self.change(lambda lab, code, _: sheets.confirm(lab, code, [sheet]), confirmed)

    def _withdraw(self) -> None:
        sheet = self._current.sheet.number
        self.change(lambda lab, code, why: sheets.withdraw(lab, code, sheet, why))
