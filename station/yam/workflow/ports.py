"""Opening the port that the settings give a device."""

from dataclasses import replace

from drivers import link
from drivers.link import Framing, Link
from station.core.errors import InputError
from station.core.language import tr
from station.core.settings.devices import PortSettings
from station.core.settings.packaged import DEVICES_FILE

SIMULATOR = "simulator"


def framing_of(settings: PortSettings, usual: Framing) -> Framing:
    """A protocol's usual line settings, with those that the lab has set in their place."""
    return replace(usual, baud=settings.baud or usual.baud, format=settings.format or usual.format)


def open_link(port: str, framing: Framing, what: str) -> Link:
    """Open a device's port. ``what`` names the device, for the message that it has none."""
    if not port:
        raise InputError(
            tr(
                "The {what} has no port. Choose one on the Yam line page, or in {devices_file}.",
                what=what,
                devices_file=DEVICES_FILE,
            )
        )
    return Link(link.open_port(port, framing), port)
