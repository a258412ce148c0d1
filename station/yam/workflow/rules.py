"""The rules of the line: when a yam may start, and when the blade may fire.

They are one state machine, which touches no device, record or screen. The window and the command tell it what the
operator does, and the line tells it what the cutter shows.

    HOMING -> EMPTY -> WAITING -> CUTTING -> EMPTY
                                  CUTTING <-> PAUSED
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, Flag, StrEnum, auto

from drivers.cutter.terms import Status
from station.core.language import phrase
from station.yam.workflow.planning import Planned

_KEYS_QUIET_SECONDS = 0.3
"""A key that is held down, or hammered, repeats faster than this."""
_PRESS_LASTS_SECONDS = 1.0
_RELEASED_STATUSES = 2
"""One alone may be a contact's bounce, or a damaged report."""


class State(Enum):
    """Where the line is in its round."""

    HOMING = auto()
    EMPTY = auto()
    """No yam is offered, or the operator is not yet asked to start it."""
    WAITING = auto()
    """The operator is asked to start the offered yam."""
    CUTTING = auto()
    """Until the carriage is back at the zero."""
    PAUSED = auto()
    """At rest in the middle of a yam."""


class StartBy(Flag):
    """What may start a yam: the operator's key or button, or the machine's start input."""

    KEY = auto()
    INPUT = auto()


class Hindrance(StrEnum):
    """Why a start would not be taken just now."""

    GUARD_OPEN = phrase("The guard is open.")
    HELD = phrase("The controller is held. Press its cycle start button.")
    PAUSED = phrase("The line is paused.")
    LAST_YAM = phrase("Take the last yam off the carriage.")
    NO_YAM = phrase("There is no yam on the carriage.")
    LATE = phrase("The cutter was slow to answer, so that start has lapsed. Give it again.")


def guard_hindrance(status: Status) -> Hindrance | None:
    if status.guard_open:
        return Hindrance.GUARD_OPEN
    return Hindrance.HELD if status.held else None


@dataclass(frozen=True)
class View:
    """What there is to show of the line."""

    state: State
    question: int
    """Counts the times that the operator was asked. A key must answer the present question."""
    hindrance: Hindrance | None
    refusal: Hindrance | None
    """Why the answer to the last question did not start the yam."""
    pause_wanted: bool
    yams_started: int
    planned: Planned | None
    """The yam that is offered, or being cut."""
    cuts_done: int


class Rules:
    """The state machine. Any thread may call any method, and none waits."""

    def __init__(self, start_by: StartBy, clock: Callable[[], float]) -> None:
        self._start_by = start_by
        self._clock = clock
        self._lock = threading.RLock()
        self._state = State.HOMING
        self._planned: Planned | None = None
        self._status: Status | None = None
        self._question = 0
        self._refusal: Hindrance | None = None
        self._pause_wanted = False
        self._yams_started = 0
        self._cuts_done = 0
        self._answered_at: float | None = None
        self._stray_key_at = -_KEYS_QUIET_SECONDS
        self._released_for = 0
        self._observed_at = clock()
        self._statuses_since_offer = 0
        self._carriage_emptied = True

    @property
    def view(self) -> View:
        with self._lock:
            return View(
                state=self._state,
                question=self._question,
                hindrance=self._hindrance(),
                refusal=self._refusal,
                pause_wanted=self._pause_wanted,
                yams_started=self._yams_started,
                planned=self._planned,
                cuts_done=self._cuts_done,
            )

    # What the operator does

    def offer(self, planned: Planned | None) -> None:
        """Make this the yam that the next start cuts, or none. It is ignored while the carriage is at work."""
        with self._lock:
            if self._state in (State.EMPTY, State.WAITING) and planned is not self._planned:
                self._planned = planned if planned and planned.plan else None
                self._refusal = None
                self._statuses_since_offer = 0
                self._state = State.EMPTY

    def press_start(self, question: int) -> None:
        """Take a press of the key or button, made while this question showed. Any other is dropped, never kept."""
        with self._lock:
            if StartBy.KEY in self._start_by and self._state is State.WAITING and question == self._question:
                self._answered_at = self._clock()
            else:
                self._stray_key_at = self._clock()

    def pause(self) -> None:
        with self._lock:
            self._pause_wanted = True

    def resume(self) -> None:
        with self._lock:
            self._pause_wanted = False

    # What the line does

    def observe(self, status: Status) -> None:
        """Take in a status from the cutter. A start is accepted or refused on the first one that follows it."""
        with self._lock:
            previous_at = self._observed_at
            self._observed_at = self._clock()
            self._status = status
            self._statuses_since_offer += 1
            self._carriage_emptied |= not status.yam_present  # Always, where no sensor is wired.
            input_pressed = status.start_input and self._released_for >= _RELEASED_STATUSES
            self._released_for = 0 if status.start_input else self._released_for + 1
            if self._state is State.EMPTY:
                self._ask_when_quiet()
            elif self._state is State.WAITING and input_pressed and StartBy.INPUT in self._start_by:
                self._decide(pressed_at=previous_at)
            elif self._state is State.WAITING and self._answered_at is not None:
                self._decide(pressed_at=self._answered_at)

    def may_go_on(self) -> bool:
        """Pause or go on, as the operator wants. Asked at rest, last of all before each move and each stroke."""
        with self._lock:
            self._state = State.PAUSED if self._pause_wanted else State.CUTTING
            return not self._pause_wanted

    def count_cut(self) -> None:
        with self._lock:
            self._cuts_done += 1

    def at_zero(self) -> None:
        """Note that the carriage has come to where yams are loaded. What was offered before is used up."""
        with self._lock:
            self._state = State.EMPTY
            self._planned = None

    def _ask_when_quiet(self) -> None:
        """Ask the operator to start the offered yam, once the keys are quiet and two statuses have come.

        The first status after an offer may have been asked for before it, and so says nothing of the input since.
        """
        keys_are_quiet = self._clock() - self._stray_key_at >= _KEYS_QUIET_SECONDS
        if self._planned is not None and self._statuses_since_offer > 1 and keys_are_quiet:
            self._state = State.WAITING
            self._question += 1
            self._answered_at = None

    def _decide(self, pressed_at: float) -> None:
        is_late = self._clock() - pressed_at > _PRESS_LASTS_SECONDS
        hindrance = Hindrance.LATE if is_late else self._hindrance()
        self._refusal = hindrance
        if hindrance is not None:
            self._state = State.EMPTY  # The operator is asked anew.
            return
        self._state = State.CUTTING
        self._yams_started += 1
        self._cuts_done = 0
        self._carriage_emptied = False

    def _hindrance(self) -> Hindrance | None:
        status = self._status
        if status is None:
            return None
        if hindrance := guard_hindrance(status):
            return hindrance
        if self._pause_wanted:
            return Hindrance.PAUSED
        if status.yam_present is False:
            return Hindrance.NO_YAM
        if not self._carriage_emptied:
            return Hindrance.LAST_YAM
        return None
