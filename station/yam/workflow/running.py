"""The line at work: it watches the cutter, and cuts a yam when the rules say that one has started."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial

from drivers.cutter.terms import Status
from drivers.errors import DriverError, InterlockError, StoppedError
from station.core.errors import UnknownOutcomeError
from station.core.language import shown_text, tr
from station.yam.workflow.commissioned import CommissionedCutter
from station.yam.workflow.journal import Journal
from station.yam.workflow.planning import Planned
from station.yam.workflow.rules import Rules, StartBy, State

_UNWATCHED_SECONDS = 0.1


class Line:
    """A commissioned cutter, the rules and the journal together. After a fault it is of no further use.

    One thread calls ``home`` and then ``step``. The operator's side reaches it only through ``rules``.
    """

    def __init__(self, machine: CommissionedCutter, journal: Journal, start_by: StartBy) -> None:
        self._machine = machine
        self.cutter = machine.cutter
        self.journal = journal
        self.rules = Rules(start_by, self.cutter.link.clock)
        self.attend: Callable[[], object] = lambda: None
        """Called on the line's thread after each status, whatever the line is doing. It must not wait."""
        self.cutter.on_status = self._observe

    def home(self) -> None:
        """Home, and go to where yams are loaded."""
        with self._recording_faults():
            self._machine.home()
            self._machine.go_to(0)
        self.rules.at_zero()

    def step(self) -> None:
        """Look at the cutter once. If that starts a yam, cut it and come back to the zero."""
        with self._recording_faults():
            self.cutter.watch(guard_may_open=True)
            view = self.rules.view
            if view.state is State.CUTTING:
                assert view.planned is not None
                self._cut(view.planned)
                self._machine.go_to(0)
                self.rules.at_zero()

    def _observe(self, status: Status) -> None:
        self.rules.observe(status)
        self.attend()

    def _cut(self, planned: Planned) -> None:
        assert planned.plan is not None
        journal = self.journal
        if max(planned.plan.cuts_mm, default=0) > self._machine.layout.travel_mm:
            raise InterlockError(tr("The plan has a cut beyond the travel that was commissioned."))
        self._machine.check_settings()
        self._write(partial(journal.begin, planned))
        for number, cut_mm in enumerate(planned.plan.cuts_mm, start=1):
            while not self.rules.may_go_on():
                self.cutter.watch()
            self._write(partial(journal.note_intent, number, cut_mm))
            self._machine.go_to(cut_mm)
            while not self.cutter.stroke(self.rules.may_go_on):
                self.cutter.watch()
            self._write(partial(journal.note_stroke, number, cut_mm))
            self.rules.count_cut()
        self._write(journal.finish)

    def _write(self, record: Callable[[], None]) -> None:
        """Put a record on disk. If that is slow, as on a busy server, the pins and Stop are watched meanwhile."""
        with ThreadPoolExecutor(1) as writer:
            writing = writer.submit(record)
            while wait([writing], _UNWATCHED_SECONDS).not_done:
                self.cutter.watch()
        writing.result()

    @contextmanager
    def _recording_faults(self) -> Iterator[None]:
        """Record a failure of the block. The controller is reset first, and then the cause is written down."""
        try:
            yield
        except BaseException as error:
            self.cutter.abort(shown_text(error))
            name = self.journal.open_name
            if name is not None or not isinstance(error, StoppedError):
                self.journal.note_fault(error)
            if name is None or not isinstance(error, DriverError):
                raise
            raise UnknownOutcomeError(
                tr(
                    "{error} The outcome of the yam {name!r} is unknown. Make sure that the blade is off, and take it "
                    "out.",
                    error=error,
                    name=name,
                )
            ) from error
