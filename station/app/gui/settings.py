"""The settings page."""

from functools import partial

from PyQt6.QtGui import QFontDatabase
from PyQt6.QtWidgets import QBoxLayout, QComboBox, QFileDialog, QFormLayout, QLineEdit, QPlainTextEdit, QScrollArea

from station.app.gui.safekeeping import Safekeeping
from station.core import configuration
from station.core.errors import StaleError
from station.core.language import NAMES, tr
from station.ui.dialogs import Form
from station.ui.widgets import DecimalField, button, column, label, panel, row
from station.ui.workspace import LabPage, Workspace


class SettingsPage(LabPage):
    """The page that edits the PC's settings and the lab's species."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._loaded: str | None = None
        """The species' text as it was last shown. None when all the fields are to be loaded afresh."""
        self._make_fields()
        self._lay_out()

    def _make_fields(self) -> None:
        self.name = QLineEdit()
        self.address = QLineEdit()
        self.export_folder = QLineEdit()
        self.code_page = QLineEdit()
        self.backup_folder = QLineEdit()
        self.backup_folder.setPlaceholderText(tr("none, so no backup makes itself"))
        self.pitch = DecimalField()
        self.pitch.setDecimals(4)
        self.pitch.setRange(0, 1)
        self.pitch.setSingleStep(0.005)
        self.pitch.setSpecialValueText(tr("not known"))
        self.species = QPlainTextEdit()
        self.species.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.save = button(tr("Save the settings"), self._save, "primary")
        self.safekeeping = Safekeeping(self.workspace, self._restored)
        self.language = QComboBox()
        for code, name in NAMES.items():
            self.language.addItem(name, code)

    def _station_form(self) -> QFormLayout:
        form = QFormLayout()
        form.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapAllRows)
        form.addRow(tr("Laboratory's name, as on its reports"), self.name)
        form.addRow(tr("Address"), self.address)
        form.addRow(tr("The X-ray software's export folder"), self._folder_row(self.export_folder))
        form.addRow(tr("Detector's pixel pitch in mm, from its manual"), self.pitch)
        form.addRow(tr("Code page of CSV files that are not Unicode"), self.code_page)
        form.addRow(tr("Folder for daily backups, on another disk"), self._folder_row(self.backup_folder))
        form.addRow(tr("Language, from the next start"), self.language)
        return form

    def _folder_row(self, field: QLineEdit) -> QBoxLayout:
        return row((field, 1), button(tr("Choose…"), partial(self._choose, field)))

    def _lay_out(self) -> None:
        form = self._station_form()
        places = tr(
            "The settings are in {folder}, and the records in {name}.",
            folder=self.lab.folder,
            name=self.lab.database.backend.name,
        )
        where = label(places, "quiet", wrap=True)
        station = column(label(tr("Station"), "heading"), form, None, where, margin=14, spacing=10)
        species = column(
            label(tr("Species, minimum germination and grade schemes"), "heading"), self.species, margin=14
        )
        scrolling = QScrollArea()  # So that the window still fits a small screen.
        scrolling.setWidget(panel(station, "card"))
        scrolling.setWidgetResizable(True)
        scrolling.setFixedWidth(420)
        cards = row(scrolling, (panel(species, "card"), 1), spacing=16)
        self.setLayout(column((cards, 1), row(self.safekeeping, None, self.save), margin=16, spacing=12))

    def refresh(self) -> None:
        """Load the settings, but over nothing that was typed: a visit to another page must not lose it."""
        show = self._show if self._loaded is None else self._show_if_unedited
        self.load(lambda lab, _: lab.species_text(), show)

    def _show_if_unedited(self, species: str) -> None:
        is_unedited = self.species.toPlainText() == self._loaded
        if is_unedited and species != self._loaded:
            self._show_species(species)

    def _show_species(self, species: str) -> None:
        self._loaded = species
        self.species.setPlainText(species)

    def _show(self, species: str) -> None:
        current = self.lab.settings
        self.language.setCurrentIndex(self.language.findData(current.language))
        self.name.setText(current.lab.name)
        self.address.setText(current.lab.address)
        self.export_folder.setText(current.xray.export_folder)
        self.backup_folder.setText(current.backup.folder)
        self.code_page.setText(current.tables.code_page)
        self.pitch.setValue(current.xray.detector_pitch_mm or 0)
        self._show_species(species)

    def _choose(self, field: QLineEdit) -> None:
        if folder := QFileDialog.getExistingDirectory(self, tr("Choose a folder"), field.text()):
            field.setText(folder)

    def _save(self) -> None:
        station: dict[str, dict[str, object]] = {
            "": {"language": self.language.currentData()},
            "lab": {"name": self.name.text().strip(), "address": self.address.text().strip()},
            "backup": {"folder": self.backup_folder.text().strip()},
            "tables": {"code_page": self.code_page.text().strip()},
            "xray": {"export_folder": self.export_folder.text(), "detector_pitch_mm": self.pitch.value() or None},
        }
        before = self._loaded
        typed = self.species.toPlainText()
        species = typed if typed != before else None
        self.tasks.run(lambda: configuration.save(self.lab, station, species, before), self._saved, self._not_saved)

    def _not_saved(self, error: Exception) -> None:
        if not isinstance(error, StaleError):
            self.tasks.show_error(error)
            return
        text = f"{error} {tr('Load the present ones, and make your change again. What you typed will be lost.')}"
        form = Form(self).lay_out(tr("Changed elsewhere"), text, [], tr("Load the present ones"))
        form.then(lambda: self.load(lambda lab, _: lab.species_text(), self._show_species))

    def _restored(self) -> None:
        self._loaded = None
        self.workspace.changed.emit()

    def _saved(self, _: None) -> None:
        self._loaded = None
        self.tell(tr("The settings are saved."))
        self.workspace.changed.emit()
