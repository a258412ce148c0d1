"""``seedlab yam`` and ``seedlab line``."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from calibration.yam.model import Method
from languages import figure, fill_in, tr
from station.cli.common import AsJson, By, LotCode, code_page, group, open_lab
from station.cli.output import print_blocks, print_json, say, warn
from station.errors import InputError
from station.reports.model import Cell, Table
from station.text import plural

if TYPE_CHECKING:
    from station.workflows.line.running import Line
    from station.workflows.line.shapes import Planned

yam_app = group("Fit yam shape models, and plan cuts.")
app = group("Run the yam line.")

_Target = Annotated[float, typer.Option(metavar="GRAMS", help="The weight of a piece.")]
_Neck = Annotated[float | None, typer.Option(metavar="GRAMS", help="Another weight for the piece at the thin end.")]
_Fixed = Annotated[bool, typer.Option("--fixed", help="Pieces of exactly the target and an offcut, not even pieces.")]
_Protocol = Literal["grbl", "modbus"]
_Role = Literal["length", "diameter", "balance"]


@yam_app.command()
def fit(
    table: Path,
    out: Annotated[Path, typer.Option(metavar="MODEL", help="The file to write.")],
    method: Annotated[
        Method, typer.Option(help="gp is a Gaussian process. The others are the paper's.")
    ] = Method.PROCESS,
    unweighed: Annotated[bool, typer.Option("--unweighed", help="For a line with no balance.")] = False,
    pooled: Annotated[bool, typer.Option("--pooled", help="One smoothness for all yams.")] = False,
    plots: Annotated[Path | None, typer.Option(help="Write the model's plots to this PDF.")] = None,
    as_json: AsJson = False,
) -> None:
    """Fit a model to a table of yam, length_mm, weight_g, position_mm and diameter_mm."""
    from calibration.yam.fitting import Options
    from station.files.yams import read_profiles
    from station.records.store import check_apart
    from station.reports.line import model_blocks
    from station.workflows.line import shapes

    check_apart(out, table)
    yams = read_profiles(table, code_page())
    model = shapes.fit(yams, Options(method, not unweighed, pooled), table.name)
    if plots:
        shapes.save_plots(model, plots)
    shapes.write_model(model, out)
    print_json(vars(model.card)) if as_json else print_blocks(model_blocks(model))


@yam_app.command()
def plan(
    model: Path,
    table: Path,
    target: _Target,
    neck_target: _Neck = None,
    fixed: _Fixed = False,
    kerf: Annotated[float | None, typer.Option(min=0, max=10, metavar="MM", help="[default: the cutter's]")] = None,
    shortest: Annotated[
        float | None, typer.Option(min=1, max=500, metavar="MM", help="Piece. [default: the cutter's]")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Plan the cuts for a table of yam, length_mm, d1_mm, d2_mm and weight_g, or for whole profiles."""
    from station import settings
    from station.files.yams import read_measured
    from station.workflows.line import shapes

    current, loaded = settings.load(settings.data_folder()), shapes.read_model(model)
    given = {name: value for name, value in (("kerf_mm", kerf), ("shortest_piece_mm", shortest)) if value is not None}
    order = shapes.order_for(current.cutter.model_copy(update=given), target, neck_target, fixed=fixed)
    plans = [
        shapes.plan(loaded, yam, order)
        for yam in read_measured(table, current.tables.code_page, loaded.card.key_positions_mm)
    ]
    if as_json:
        print_json({"yams": [planned.document() for planned in plans]})
    else:
        rows: list[list[Cell]] = [[planned.yam.name, _describe(planned)] for planned in plans]
        print_blocks([Table(tr("Plans"), [tr("Yam"), tr("Plan")], rows)])


def _describe(planned: "Planned") -> str:
    if planned.plan is None:
        return tr("Refused. {refused}", refused=planned.refused)
    cuts, pieces = (
        ", ".join(figure(value, ".0f") for value in values) or "none"
        for values in (planned.plan.cuts_mm, planned.plan.pieces_g)
    )
    return tr("Cuts at {cuts} mm. Predicted pieces {pieces} g.", cuts=cuts, pieces=pieces)


def _confirmed(line: "Line", name: str) -> bool:
    """Takes a letter, so that a caliper that types a number and Enter cannot start the blade."""
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        while True:
            warn(tr("Load the yam {name} and close the guard. Type y to cut it, or q to stop.", name=name))
            answer = input().strip().lower()
            if answer in ("q", "quit", "n", "no"):
                return False
            if answer in ("y", "yes"):
                if not line.cutter.status().guard_open:
                    return True
                warn(tr("The guard is open."))
    except (EOFError, KeyboardInterrupt):
        return False
    finally:
        signal.signal(signal.SIGINT, handler)


@app.command()
def run(
    model: Path,
    table: Path,
    target: _Target,
    lot: Annotated[str, typer.Option(help="The lot's code. A new one is registered.")],
    cutter: Annotated[_Protocol | None, typer.Option(help="[default: from the settings]")] = None,
    port: Annotated[str | None, typer.Option(help="[default: from the settings]")] = None,
    auto_feed: Annotated[
        bool, typer.Option("--auto-feed", help="The machine loads itself, so no yam is asked for.")
    ] = False,
    neck_target: _Neck = None,
    fixed: _Fixed = False,
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """Home the cutter, then plan and cut a table's yams. Ctrl+C is Stop. A rerun skips the yams that are done."""
    from station.files.yams import read_measured
    from station.reports import line as blocks
    from station.workflows.line import devices, running, shapes, tally

    loaded, stop = shapes.read_model(model), threading.Event()
    with open_lab(by) as lab:
        settings = lab.settings.cutter.model_copy(
            update={name: value for name, value in (("protocol", cutter), ("port", port)) if value}
        )
        order = shapes.order_for(settings, target, neck_target, fixed=fixed)
        yams = read_measured(table, lab.settings.tables.code_page, loaded.card.key_positions_mm)
        running.register_if_new(lab, lot)
        to_do = running.still_to_do(lab, lot, yams)
        warn(tr("To do: {yams}. Done before: {count}.", yams=plural(len(to_do), "yam"), count=len(yams) - len(to_do)))
        if to_do:
            with _stopping(stop), closing(devices.connect_cutter(settings, stop)) as machine:
                line = running.Line(lab, lot, loaded, order, machine, settings)
                line.start()
                for planned in map(line.plan, to_do):
                    warn(f"{planned.yam.name}: {_describe(planned)}")
                    if planned.plan is None:
                        line.refuse(planned)
                    elif auto_feed or _confirmed(line, planned.yam.name):
                        line.cut(planned)
                    else:
                        break
        facts = tally.current(lab, lot)
    print_json(blocks.document(facts)) if as_json else print_blocks([blocks.finding(facts)])


@contextmanager
def _stopping(stop: threading.Event) -> Iterator[None]:
    """While this lasts, being told to end is Stop."""
    names = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    handlers = [signal.signal(name, lambda *_: stop.set()) for name in names]
    try:
        yield
    finally:
        for name, handler in zip(names, handlers, strict=True):
            signal.signal(name, handler)


@app.command()
def resolve(
    lot: LotCode,
    outcome: Annotated[Literal["set-aside", "cut"], typer.Argument(help="cut: you found every planned cut made.")],
    note: str = "",
    by: By = None,
) -> None:
    """Say what became of the yam whose outcome is unknown."""
    from station.workflows.line import tally

    with open_lab(by) as lab:
        say(tr("Settled the yam {name}.", name=tally.resolve(lab, lot, cut=outcome == "cut", note=note)))


@app.command()
def weigh(
    lot: LotCode,
    yam: str,
    piece: int,
    grams: Annotated[float | None, typer.Argument(help="[default: from the balance]")] = None,
    by: By = None,
) -> None:
    """Record a spot-weighed piece, numbered from the thin end."""
    from station.reports.line import finding
    from station.workflows.line import tally
    from station.workflows.line.devices import Instrument

    with open_lab(by) as lab, closing(Instrument(lab, "balance")) as balance:
        tally.weigh(lab, lot, yam, piece, balance.measure() if grams is None else grams)
        print_blocks([finding(tally.current(lab, lot))])


@app.command()
def show(lot: LotCode, as_json: AsJson = False) -> None:
    """Show what became of a lot's yams."""
    from station.reports import line as blocks
    from station.workflows.line import tally

    with open_lab() as lab:
        facts = tally.current(lab, lot)
    print_json(blocks.document(facts)) if as_json else print_blocks([blocks.finding(facts), *blocks.blocks(facts)])


@app.command()
def gauge(
    role: _Role,
    pin: Annotated[
        list[float] | None, typer.Option(metavar="MM", help="Check against a reference pin. Give it for each.")
    ] = None,
    by: By = None,
) -> None:
    """Read a gauge, or check it against pins and store its correction."""
    from station.workflows.line.devices import Instrument

    with open_lab(by) as lab, closing(Instrument(lab, role)) as instrument:
        if not pin:
            say(fill_in("{value:g} {unit}", value=instrument.measure(), unit=instrument.setup.unit))
            return
        pins = []
        for size in pin:
            warn(
                tr(
                    "Put the {size:g} mm pin in, and {action}.",
                    size=size,
                    action=tr("enter the reading") if instrument.is_typed else tr("press Enter"),
                )
            )
            if not (text := sys.stdin.readline()):
                raise InputError(tr("The check was stopped. Nothing has changed."))
            pins.append(
                [
                    size,
                    instrument.typed(text, corrected=False)
                    if instrument.is_typed
                    else instrument.measure(corrected=False),
                ]
            )
        instrument.store_pins(pins)
        say(
            tr(
                "Stored the correction: × {slope:.4f} {offset_mm:+.3f} mm.",
                slope=instrument.correction.slope,
                offset_mm=instrument.correction.offset_mm,
            )
        )


@app.command()
def simulate(cutter: _Protocol) -> None:
    """Serve a simulated cutter on a pseudo-terminal until Ctrl+C, and print its port."""
    from drivers.simulators.wire import on_pty
    from station.workflows.line.devices import SIMULATED_CUTTERS

    if sys.platform == "win32":
        raise InputError(tr('Windows has no pseudo-terminals. Use the port "simulator".'))
    with _stopping(stop := threading.Event()), on_pty(SIMULATED_CUTTERS[cutter]()) as port:
        say(port)
        while not stop.wait(0.2):
            pass
