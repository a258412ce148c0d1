"""Cutting a lot's yams, with a record before every step that cannot be taken back."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, replace

from calibration.yam.geometry import Yam
from calibration.yam.model import ShapeModel
from drivers.cutter.base import Cutter
from drivers.errors import DriverError
from languages import tr
from station import SOFTWARE
from station.engines.cut_plan import Order
from station.errors import InputError, StationError, UnknownOutcomeError
from station.records.database import Transaction
from station.records.line import Kind
from station.records.lots import Lot, LotDetails
from station.records.store import sha256
from station.settings import CutterSettings
from station.text import printable, required
from station.workflows import lots
from station.workflows.lab import Lab
from station.workflows.line import shapes, tally
from station.workflows.line.shapes import Planned


def home(cutter: Cutter, settings: CutterSettings) -> None:
    """And goes to where a yam is loaded."""
    cutter.home()
    go_to(cutter, settings.blade_offset_mm)


def go_to(cutter: Cutter, position_mm: float) -> None:
    cutter.require_guard_closed()
    cutter.move(round(position_mm, 3))
    cutter.verify()


def dry_run(cutter: Cutter, settings: CutterSettings, cuts_mm: Sequence[float]) -> None:
    """Stops at each cut, and never fires the blade."""
    for position in (*cuts_mm, 0):
        go_to(cutter, settings.blade_offset_mm + position)
        for _ in range(3):
            cutter.idle()


def check_none_unknown(records: Transaction, lot: Lot) -> None:
    last = records.line.last_state(lot.id)
    if last and last.kind == Kind.UNKNOWN:
        raise UnknownOutcomeError(
            tr(
                "The outcome of the yam {name!r} is unknown, and it will not be cut again. Take it out of the "
                "machine, and say what became of it: in the window, or with seedlab line resolve.",
                name=records.line.yams(lot.id, id=last.yam_id)[0].name,
            )
        )


def register_if_new(lab: Lab, code: str) -> None:
    with lab.database.reading() as records:
        is_new = records.lots.find(required(code, tr("lot code"))) is None
    if is_new:
        lots.register(lab, code, LotDetails("Yam"))


def still_to_do(lab: Lab, code: str, yams: Sequence[Yam]) -> list[Yam]:
    """Those that the lot has not had. A refused one that was measured anew gets another chance."""
    with lab.viewing(code) as (records, lot):
        check_none_unknown(records, lot)
        earlier = {entry.yam.name: entry for entry in tally.of(records, lot).entries}
    for yam in yams:
        entry = earlier.get(yam.name)
        if entry and entry.state is not Kind.REFUSED and entry.yam.measured["length_mm"] != yam.length_mm:
            raise InputError(
                tr(
                    "The lot {code!r} has had another yam named {name!r}. Give the new yams new names.",
                    code=code,
                    name=yam.name,
                )
            )
    return [
        yam
        for yam in yams
        if (entry := earlier.get(yam.name)) is None or (entry.state is Kind.REFUSED and entry.yam.measured != vars(yam))
    ]


class Line:
    """One lot, model and order on one cutter. After a fault it is of no further use."""

    def __init__(
        self, lab: Lab, code: str, model: ShapeModel, order: Order, cutter: Cutter, settings: CutterSettings
    ) -> None:
        self._lab, self.code, self.model, self.order, self.cutter, self._settings = (
            lab,
            code,
            model,
            order,
            cutter,
            settings,
        )
        self.pause = threading.Event()
        self._run = {
            "model": shapes.keep(lab, model),
            "model_sha256": sha256(model.to_bytes()),
            "piece_error": model.card.piece_error_cv,
            "order": asdict(order),
            "cutter": settings.model_dump(),
            "software": SOFTWARE,
        }

    def start(self) -> None:
        with self._lab.viewing(self.code) as (records, lot):
            check_none_unknown(records, lot)
        try:
            home(self.cutter, self._settings)
        except DriverError as error:
            self.note_fault(error)
            raise

    def plan(self, yam: Yam) -> Planned:
        return shapes.plan(self.model, yam, self.order)

    def named(self, planned: Planned) -> Planned:
        """With the lot's next free number as its name."""
        with self._lab.viewing(self.code) as (records, lot):
            number = records.line.count_yams(lot.id) + 1
            while records.line.yams(lot.id, name=str(number)):
                number += 1
        return replace(planned, yam=replace(planned.yam, name=str(number)))

    def refuse(self, planned: Planned, *, simulated: bool = False) -> None:
        self._enter(planned, Kind.REFUSED, simulated)

    def cut(
        self, planned: Planned, done: Callable[[int], object] = lambda _cuts: None, *, simulated: bool = False
    ) -> None:
        """The caller has had the operator's signal for this yam."""
        assert planned.plan is not None
        cutter, yam_id = self.cutter, None
        try:
            cutter.require_guard_closed()
            yam_id = self._enter(planned, Kind.UNKNOWN, simulated)
            for number, position in enumerate(planned.plan.cuts_mm, start=1):
                while self.pause.is_set():
                    cutter.idle()
                self._record(yam_id, Kind.INTENT, number, position)
                go_to(cutter, position + self._settings.blade_offset_mm)
                cutter.stroke()
                self._record(yam_id, Kind.STROKE, number, position)
                done(number)
            self._record(yam_id, Kind.CUT)
            yam_id = None
            cutter.move(self._settings.blade_offset_mm)
        except BaseException as error:
            if yam_id is None and cutter.fault is None:  # Nothing has begun.
                raise
            cutter.abort(str(error))
            self.note_fault(error, yam_id)
            if yam_id is None or not isinstance(error, DriverError):
                raise
            raise UnknownOutcomeError(
                tr(
                    "{error} The outcome of the yam {name!r} is unknown. Make sure that the blade is off, and take it "
                    "out.",
                    error=error,
                    name=planned.yam.name,
                )
            ) from error

    def note_fault(self, error: BaseException, yam_id: int | None = None) -> None:
        with suppress(StationError):  # The records may be what failed. The yam is unknown in them already.
            self._record(yam_id, Kind.FAULT, detail=printable(str(error) or type(error).__name__))

    def _enter(self, planned: Planned, state: Kind, simulated: bool) -> int:
        with self._lab.changing(self.code) as (records, lot):
            check_none_unknown(records, lot)
            if any(earlier.plan for earlier in records.line.yams(lot.id, name=planned.yam.name)):
                raise InputError(
                    tr("The lot {code!r} has had the yam {name!r} already.", code=lot.code, name=planned.yam.name)
                )
            yam_id = records.line.add_yam(
                lot.id,
                name=planned.yam.name,
                measured=vars(planned.yam),
                plan=vars(planned.plan) if planned.plan else {},
                run=self._run,
                simulated=simulated or self.cutter.simulated or self.model.card.simulated,
            )
            records.line.add_event(lot.id, yam_id, state, detail=planned.refused or "")
        return yam_id

    def _record(
        self, yam_id: int | None, kind: Kind, number: int | None = None, value: float | None = None, detail: str = ""
    ) -> None:
        with self._lab.changing(self.code) as (records, lot):
            records.line.add_event(lot.id, yam_id, kind, number, value, detail)
