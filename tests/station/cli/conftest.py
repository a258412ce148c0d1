import json
import sys
from types import SimpleNamespace

import pytest

from station.cli.main import main


@pytest.fixture
def seedlab(monkeypatch, capsys):
    def run(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["seedlab", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        assert stop.value.code == status, err
        return json.loads(out) if "--json" in arguments and not status else SimpleNamespace(out=out, err=err)

    return run
