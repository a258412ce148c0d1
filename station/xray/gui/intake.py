"""Getting exports into the open lot: by dialog, by dropping them, or from a watched folder."""

from pathlib import Path

from PyQt6.QtCore import QTimer
from PyQt6.QtWidgets import QFileDialog, QWidget

from drivers.xray.watch import ExportWatcher
from station.core.lab import Progress
from station.core.language import fill_in, tr
from station.core.text import natural_order
from station.ui.dialogs import Form
from station.ui.widgets import button, column, label
from station.ui.workspace import Workspace
from station.xray.workflow import importing
from station.xray.workflow.stated_samples import OtherSampleError


class Intake(QWidget):
    """The buttons that import radiographs and watch the export folder."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._watcher: ExportWatcher | None = None
        self._folder = ""
        self.choose = button(tr("Import radiographs…"), self._choose, "primary")
        self.watch = button(tr("Watch the export folder…"), self._toggle_watch)
        self._watching = label(role="quiet", wrap=True)
        self._watching.hide()
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.setInterval(400)
        self._timer.timeout.connect(self._poll)
        workspace.opened.connect(self._lot_opened)
        self.setLayout(column(self.choose, self.watch, self._watching))

    def import_files(self, paths: list[Path]) -> None:
        """Import files in the order of their names, since a dialog or a drop gives them in no dependable one."""
        lab = self._workspace.lab
        code = self._workspace.code
        ordered = sorted(paths, key=lambda path: natural_order(path.name))
        tasks = self._workspace.tasks

        def attempt(options: importing.SheetOptions) -> None:
            def job(progress: Progress) -> importing.Imported:
                return importing.import_files(lab, code, ordered, progress, options)

            tasks.run_slow(tr("Finding the seeds"), job, self._tell, failed)

        def failed(error: Exception) -> None:
            if not isinstance(error, OtherSampleError):
                tasks.show_error(error)
                return
            form = Form(self).lay_out(tr("Another sample?"), error.statement, [], tr("It is this lot's: import it"))
            form.ok.setAutoDefault(False)  # A hurried Enter must not be a yes.
            form.ok.setDefault(False)
            form.then(lambda: attempt(importing.SheetOptions(same_sample=True)))

        attempt(importing.SheetOptions())

    def _choose(self) -> None:
        kinds = tr("All files (*);;Radiographs (*.dcm *.dicom *.tif *.tiff *.jpg *.jpeg *.png)")
        names, _ = QFileDialog.getOpenFileNames(self, tr("Import radiographs"), self._start_folder(), kinds)
        if names:
            self._folder = str(Path(names[0]).parent)
            self.import_files(list(map(Path, names)))

    def _start_folder(self) -> str:
        return self._folder or self._workspace.lab.settings.xray.export_folder

    def _tell(self, imported: importing.Imported) -> None:
        lines = list(imported.notices)
        if imported.sheets:
            text = tr("Sheets imported: {sheets}. Seeds found: {seeds}.")
            seeds = sum(sheet.seeds for sheet in imported.sheets)
            lines.insert(0, fill_in(text, sheets=len(imported.sheets), seeds=seeds))
            self._workspace.changed.emit()
        if lines:
            self._workspace.notice.emit(" ".join(lines), "caution" if imported.notices else "good")

    def _toggle_watch(self) -> None:
        if self._watcher:
            self._set_watcher(None)
            return
        folder = QFileDialog.getExistingDirectory(self, tr("The X-ray software's export folder"), self._start_folder())
        if folder:
            self._folder = folder
            code = self._workspace.code
            self._workspace.tasks.run_behind(
                lambda: importing.watch(self._workspace.lab, Path(folder)),
                lambda watcher: self._set_watcher(watcher if code == self._workspace.code else None),
            )

    def _set_watcher(self, watcher: ExportWatcher | None) -> None:
        self._watcher = watcher
        self.watch.setText(tr("Stop watching") if watcher else tr("Watch the export folder…"))
        self._watching.setVisible(watcher is not None)
        if watcher:
            text = tr("New exports in “{folder}” go into this lot. Earlier files left alone: {count}.")
            self._watching.setText(fill_in(text, folder=watcher.folder.name, count=watcher.left_alone))
            self._timer.start()

    def _poll(self) -> None:
        watcher = self._watcher
        if watcher is None:
            return
        lab = self._workspace.lab
        code = self._workspace.code

        def looked(imported: importing.Imported) -> None:
            self._tell(imported)
            self._timer.start()

        def failed(error: Exception) -> None:
            self._set_watcher(None)
            self._workspace.notice.emit(
                tr("Watching has stopped. {cause}", cause=self._workspace.tasks.message_for(error)), "bad"
            )
            self._workspace.changed.emit()

        self._workspace.tasks.run_behind(lambda: importing.import_arrivals(lab, code, watcher), looked, failed)

    def _lot_opened(self) -> None:
        if self._watcher:
            self._set_watcher(None)
            self._workspace.notice.emit(
                tr("Watching has stopped, so that no export goes into the wrong lot."), "caution"
            )
