import json
import sys
from types import SimpleNamespace

import numpy as np
import pytest

from station.app.main import main
from station.yam.workflow import shapes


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


@pytest.fixture
def yam_files(tmp_path, table, shape_model, yams):
    """A model, and a table of two ordinary yams with a short one between them."""
    shapes.write_model(shape_model, tmp_path / "model")
    keys = shape_model.card.key_positions_mm
    first, second = (
        ",".join(
            map(str, [yam.name, yam.length_mm, yam.weight_g, *np.interp(keys, yam.positions_mm, yam.diameters_mm)])
        )
        for yam in yams[:2]
    )
    return tmp_path / "model", table("Yam,Length_mm,weight_g,d1_mm,d2_mm", first, "stub,90,80,,", second)
