"""A simulated loading machine, so that ``--auto-feed`` can be tried without one."""

from drivers.simulators.carriage import Carriage

_EVERY_SECONDS = 1.0
_SIGNAL_SECONDS = 0.3


def attach_loader(carriage: Carriage) -> None:
    """Pulse the start input once a second, whether or not the line is waiting for it."""

    def signal() -> None:
        carriage.tap_start(_SIGNAL_SECONDS)
        carriage.after(_EVERY_SECONDS, signal)

    carriage.after(0, signal)
