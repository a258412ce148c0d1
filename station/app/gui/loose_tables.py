"""Results from tables that belong to no lot. Nothing is stored."""

from collections.abc import Callable
from pathlib import Path

from PyQt6.QtWidgets import QLineEdit, QWidget

from station.core.errors import InputError
from station.core.lab import Lab
from station.core.language import tr
from station.core.reports.model import Block, Paragraph
from station.core.tables.account import Reader
from station.core.text import parse_numbers
from station.ui import table_import
from station.ui.blocks import BlocksView, drawn
from station.ui.dialogs import Form, choose_table
from station.ui.widgets import button, column, name_box, offer, row
from station.ui.workspace import LabPage, Workspace
from station.xray.analysis.mixture import Constraint
from station.xray.report import viability as sound_share
from station.xray.workflow import suggesting, viability
from station.yam.files import read_measured
from station.yam.gui.order_fields import OrderFields
from station.yam.workflow import planning, shapes


class LooseTablesPage(LabPage):
    """The page that analyses a table of grades, votes, points or yams, and shows the result without storing it."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._models: list[str] = []
        self.result = BlocksView()
        self.grades = button(tr("Sound share from grades…"), self._grades)
        self.votes = button(tr("From counts of votes…"), self._votes)
        self.points = button(tr("Suggest grades for points…"), self._points)
        self.yams = button(tr("Plan yams' cuts…"), self._yams)
        self.result.show_blocks([Paragraph(tr("Results from tables that belong to no lot. Nothing is stored."))])
        tools = row(self.grades, self.votes, self.points, self.yams, None)
        self.setLayout(column(tools, (self.result, 1), margin=16, spacing=12))

    def refresh(self) -> None:
        self.load(lambda lab, _: shapes.kept(lab), self._keep_models)

    def _keep_models(self, names: list[str]) -> None:
        self._models = names
        self.yams.setEnabled(bool(names))

    def _grades(self) -> None:
        def analyse(_lab: Lab, path: Path, reader: Reader, species: str) -> list[Block]:
            analysis = viability.from_table(path, Constraint.HALF, species, reader=reader)
            return [sound_share.panel_conclusion(analysis), *sound_share.tables(analysis)]

        self._for_species(self.grades.text(), analyse)

    def _votes(self) -> None:
        def read() -> Callable[[], list[Block]]:
            counts = parse_numbers(field.text(), tr("The counts"), ranges=False)

            def estimate() -> list[Block]:
                _, result = viability.from_counts(counts, Constraint.HALF)
                return drawn([sound_share.conclusion(result), *sound_share.of_votes(result)])

            return estimate

        field = QLineEdit()
        text = tr("How many seeds got 0, 1, 2 and more unsound votes, such as 303,30,13,54.")
        form = Form(self).lay_out(self.votes.text().rstrip("…"), text, [(tr("The counts"), field)], tr("Next"))
        form.submit_to(self.tasks, read, self.result.show_blocks)

    def _points(self) -> None:
        def suggest(lab: Lab, path: Path, reader: Reader, species: str) -> list[Block]:
            if (model := suggesting.kept(lab, species)) is None:
                raise InputError(tr("The lab has no grade model for {species!r}. Learn one first.", species=species))
            return [suggesting.as_table(suggesting.suggest_for_table(model, path, reader))]

        self._for_species(self.points.text(), suggest)

    def _yams(self) -> None:
        def chosen() -> None:
            name = fields.model.currentText()
            order = fields.order(self.lab.settings.cutter)
            measured_again = fields.names_measured_again()

            def plan(lab: Lab, path: Path, reader: Reader) -> list[Block]:
                model = shapes.load(lab, name)
                yams = read_measured(path, reader, model.card.key_positions_mm)
                return [planning.as_table(planning.plan_table(model, yams, order, measured_again))]

            self._work_on_a_table(self.yams.text(), plan)

        fields = OrderFields(self._models)
        self._ask(self.yams.text(), fields.rows(for_table=True), chosen)

    def _for_species(self, title: str, job: Callable[[Lab, Path, Reader, str], list[Block]]) -> None:
        """Ask for a species, and then for the table to run ``job`` on."""

        def chosen() -> None:
            species = box.currentText()
            self._work_on_a_table(title, lambda lab, path, reader: job(lab, path, reader, species))

        box = name_box("")
        offer(box, list(self.lab.rules_last_seen.species))
        self._ask(title, [(tr("Species"), box)], chosen)

    def _ask(self, title: str, fields: list[tuple[str, QWidget]], chosen: Callable[[], None]) -> None:
        Form(self).lay_out(title.rstrip("…"), "", fields, tr("Next")).then(chosen)

    def _work_on_a_table(self, title: str, job: Callable[[Lab, Path, Reader], list[Block]]) -> None:
        """Ask for a table, show its account, and then show what ``job`` makes of it."""
        path = choose_table(self, title.rstrip("…"))
        if path is None:
            return

        def work(reader: Reader) -> None:
            self.result.show_blocks([])
            self.change_slowly(title, lambda lab, *_: drawn(job(lab, path, reader)), self.result.show_blocks)

        table_import.review_table(self, lambda lab, _code, reader: job(lab, path, reader), work)
