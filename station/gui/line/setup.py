"""The technician's page: the cutter's settings, homing, jogging and a dry run. Nothing here fires the blade."""

from functools import partial

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QComboBox, QFormLayout

from drivers import link
from drivers.cutter.base import Cutter
from languages import figure, fill_in, tr
from station.gui.desk import Desk, LabPage
from station.gui.line.machine import Machine
from station.gui.widgets import DecimalField, button, column, label, name_box, offer, panel, row
from station.workflows import configuration
from station.workflows.line import running, shapes
from station.workflows.line.devices import SIMULATED_CUTTERS, SIMULATOR


class SetupTab(LabPage):
    def __init__(self, desk: Desk, machine: Machine) -> None:
        super().__init__(desk)
        self._machine = machine
        self._shown: object = None
        self._homed = False
        self.protocol, self.port, self.fields = QComboBox(), name_box(tr("such as COM4")), {}
        self.protocol.addItems(list(SIMULATED_CUTTERS))
        form = QFormLayout()
        form.addRow(tr("Protocol"), self.protocol)
        form.addRow(tr("Port"), self.port)
        for name, title in {
            "blade_offset_mm": tr("Blade offset, mm"),
            "stroke_seconds": tr("Stroke time, s"),
            "return_seconds": tr("Return time, s"),
            "feed_mm_min": tr("Feed, mm/min"),
            "travel_mm": tr("Travel, mm"),
            "kerf_mm": tr("Kerf, mm"),
            "shortest_piece_mm": tr("Shortest piece, mm"),
        }.items():
            self.fields[name] = DecimalField()
            self.fields[name].setRange(-5000, 60_000)
            form.addRow(title, self.fields[name])
        self.save = button(tr("Save"), self._save, "primary")
        self._settings = panel(column(form, self.save, None), width=390)
        self.state = label(role="figure", wrap=True)
        self.test = button(tr("Test the connection"), partial(machine.switch_on, lambda _: None))
        self.home, self.dry = (
            button(tr("Home"), self._home),
            button(tr("Dry-run a typical plan"), self._dry_run),
        )
        self.jogs = [button(figure(step, "+g"), partial(self._jog, step)) for step in (-10, -1, -0.1, 0.1, 1, 10)]
        self.here = button(tr("The blade is over the thin end"), self._take_offset)
        self._moving = [*self.jogs, self.dry, self.here]
        for each in (self.home, *self._moving):
            each.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        hint = tr(
            "Nothing on this page fires the blade. To find the offset, home, jog until the blade is over the yam's "
            "thin end, and say so. Stop disconnects."
        )
        right = column(
            self.state,
            row(self.test, self.home, self.dry, None),
            row(label(tr("Jog, mm")), *self.jogs, None),
            row(self.here, None),
            label(hint, "quiet", wrap=True),
            None,
            spacing=14,
        )
        self.setLayout(row(self._settings, (right, 1), margin=12, spacing=24))
        machine.changed.connect(self._show_state)
        self._show_state()

    def refresh(self) -> None:
        self.load(lambda *_: link.ports(), lambda ports: offer(self.port, ports + [SIMULATOR] * self.desk.simulators))
        if (settings := self.lab.settings.cutter) != self._shown:
            self._shown = settings
            self.protocol.setCurrentText(settings.protocol)
            self.port.setEditText(settings.port)
            for name, box in self.fields.items():
                box.setValue(getattr(settings, name))

    def _show_state(self) -> None:
        machine, status = self._machine, self._machine.status
        self._homed &= machine.is_on
        free = machine.line is None and not machine.busy
        self._settings.setEnabled(not machine.is_on)
        self.test.setEnabled(not machine.is_on)
        self.home.setEnabled(machine.is_on and free)
        for each in self._moving:
            each.setEnabled(self._homed and free and status is not None)
        if status and machine.line is None and not (self._homed or status.guard_open):
            self.state.setText(tr("Connected, and not homed"))
        elif status:
            text = tr("{state}, X {x:.2f} mm, guard open") if status.guard_open else tr("{state}, X {x:.2f} mm")
            self.state.setText(fill_in(text, state=status.state, x=status.position_mm))
        else:
            self.state.setText(tr("Working…") if machine.is_on else tr("Not connected"))

    def _save(self) -> None:
        values: dict[str, object] = {"protocol": self.protocol.currentText(), "port": self.port.currentText().strip()}
        values |= {name: box.value() for name, box in self.fields.items()}
        self.change(
            lambda lab, *_: configuration.save_devices(lab, {"cutter": values}),
            lambda _: self.tell(tr("The cutter's settings are saved.")),
        )

    def _home(self) -> None:
        self._machine.run(
            partial(running.home, settings=self.lab.settings.cutter), lambda _: setattr(self, "_homed", True)
        )

    def _jog(self, step: float) -> None:
        self._machine.run(partial(running.go_to, position_mm=self._machine.status.position_mm + step))

    def _take_offset(self) -> None:
        self.fields["blade_offset_mm"].setValue(self._machine.status.position_mm)
        self._machine.stop()
        self._save()

    def _dry_run(self) -> None:
        def run(cutter: Cutter) -> None:
            running.dry_run(cutter, self.lab.settings.cutter, shapes.typical_cuts(self.lab))

        self._machine.run(run, lambda _: self.tell(tr("The dry run reached every position.")))
