"""Names for the numbers by which Grbl 1.1 knows its settings, errors and alarms."""

from enum import IntEnum


class GrblSetting(IntEnum):
    """The ``$`` settings that the simulator obeys. Rates are in mm/min."""

    STATUS_MASK = 10
    REPORT_INCHES = 13
    SOFT_LIMITS = 20
    HARD_LIMITS = 21
    HOMING = 22
    HOMING_DIRECTION = 23
    HOMING_FEED = 24
    HOMING_SEEK = 25
    HOMING_DEBOUNCE_MS = 26
    PULL_OFF_MM = 27
    X_STEPS_PER_MM = 100
    X_MAX_RATE = 110
    X_ACCELERATION = 120
    X_TRAVEL_MM = 130
    Z_TRAVEL_MM = 132


class GrblErrorCode(IntEnum):
    """Why a line is answered with ``error:``."""

    EXPECTED_LETTER = 1
    BAD_NUMBER = 2
    INVALID_STATEMENT = 3
    HOMING_DISABLED = 5
    NOT_IDLE = 8
    LOCKED = 9
    LINE_TOO_LONG = 11
    DOOR_OPEN = 13
    UNSUPPORTED_COMMAND = 20
    NO_FEED = 22
    WORD_REPEATED = 25
    WORD_MISSING = 28


class GrblAlarm(IntEnum):
    """Why the controller has sent ``ALARM:`` and stopped."""

    HARD_LIMIT = 1
    SOFT_LIMIT = 2
    RESET_WHILE_MOVING = 3
    RESET_WHILE_HOMING = 6
    DOOR_WHILE_HOMING = 7
    SWITCH_STILL_PRESSED = 8
    SWITCH_NOT_FOUND = 9
