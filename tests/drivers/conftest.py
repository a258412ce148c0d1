import json

import pytest

from drivers.link import Link
from drivers.simulators.wire import LoopPort
from tests.line_rig import Bounded


class Script:
    """A device that answers each write with its next reply."""

    def __init__(self, *replies):
        self.replies, self.heard, self.output = list(replies), [], b""

    def receive(self, data):
        self.heard.append(data)
        self.output += self.replies.pop(0) if self.replies else b""

    def advance(self, now):
        output, self.output = self.output, b""
        return output


@pytest.fixture
def script():
    return Script


@pytest.fixture
def wire():
    def connect(device):
        clock = Bounded()
        return Link(LoopPort(device, clock, clock.sleep), "the test port", clock)

    return connect


@pytest.fixture(scope="session")
def cases(shared):
    return json.loads((shared / "devices/frames.json").read_text())["protocols"]
