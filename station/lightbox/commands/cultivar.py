"""``seedlab cultivar`` and ``seedlab tray``."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from calibration.cultivar.chemometrics import COMPARED, Scaling
from calibration.cultivar.training import CultivarMethod, Recipe
from station.core.errors import InputError
from station.core.language import plural, tr
from station.core.reports.model import Cell, Conclusion, Table, percent
from station.core.text import printable
from station.lightbox.commands import editing
from station.ui.commands.common import OUTPUT, AsJson, By, group, open_lab, progress_bar
from station.ui.commands.output import print_blocks, print_json, say, warn

if TYPE_CHECKING:
    from calibration.cultivar.card import ModelCard
    from station.lightbox.workflow.cultivars import Identity
    from station.lightbox.workflow.references import ReferenceSource

app = group("Train cultivar models, and identify seeds in photographs.")

_Folder = Annotated[
    Path | None, typer.Argument(metavar="[DIR]", help="Holds a folder of photographs for each cultivar.")
]
_Set = Annotated[str | None, typer.Option("--set", help="A set of captured references, in place of DIR.")]
_Scaling = Annotated[Scaling, typer.Option(help="Of the histograms.")]
_Ellipse = Annotated[
    tuple[float, float, float, float],
    typer.Option(metavar="X Y W H", help="Where DIR's histograms are taken, as shares of the frame."),
]
_CENTRAL = (0.5, 0.5, 0.3, 0.3)


@contextmanager
def _open_references(
    folder: Path | None, collection: str | None, ellipse: tuple[float, float, float, float]
) -> Iterator["ReferenceSource"]:
    """List the references of a folder, or those of a set, for which the lab stays open during the block."""
    from station.imaging.histograms import Ellipse
    from station.lightbox.workflow import references

    if folder is not None and collection is None:
        yield references.in_folder(folder, Ellipse(*ellipse))
    elif folder is None and collection is not None:
        with open_lab() as lab:
            yield references.in_collection(lab, collection)
    else:
        raise InputError(tr("Give either a folder of references, or --set with the name of captured ones."))


def _print_card(card: "ModelCard", as_json: bool) -> None:
    from station.lightbox.report import cultivar

    if as_json:
        print_json(cultivar.model_document(card))
    else:
        print_blocks(cultivar.model_overview(card))


@app.command()
def train(
    folder: _Folder = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="MODEL", help="The file to write. With --set, the lab keeps the model anyway."),
        OUTPUT,
    ] = None,
    method: Annotated[
        CultivarMethod, typer.Option(help="features: shape, colour and texture. The others read histograms.")
    ] = CultivarMethod.FEATURES,
    channels: Annotated[str, typer.Option(help="Of the histograms, such as rgb-hsi or hue.")] = COMPARED[0],
    scaling: _Scaling = Scaling.RAW,
    ellipse: _Ellipse = _CENTRAL,
    collection: _Set = None,
    keep_suspects: Annotated[
        bool, typer.Option("--keep-suspects", help="Train on the references that look misfiled too.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Train a model, and cross-validate it."""
    from station.lightbox.workflow import cultivars

    if (out is None and collection is None) or (out and out.is_dir()):
        raise InputError(tr("Give the model's file with --out."))
    with _open_references(folder, collection, ellipse) as source, progress_bar(tr("Training")) as progress:
        recipe = Recipe(method, channels, scaling)
        model = cultivars.train(source, recipe, progress, keep_suspects=keep_suspects, notify=warn)
    if out:
        cultivars.write_model(model, out)
    if collection:
        with open_lab() as lab:
            stored = cultivars.keep(lab, model, source.name)
            warn(tr("The lab keeps it as the model {name!r}.", name=stored.name))
    _print_card(model.card, as_json)


@app.command()
def identify(model: Path, images: list[Path], as_json: AsJson = False) -> None:
    """Identify the seeds in photographs of single seeds or of trays."""
    from station.lightbox.workflow import cultivars

    loaded = cultivars.read_model(model)
    with progress_bar(tr("Identifying")) as progress:
        seeds = cultivars.identify_files(loaded, images, progress)
    distinct_refusals = dict.fromkeys((path, seed.refused) for path, seed in seeds if seed.refused)
    for path, why in distinct_refusals:
        warn(tr("Refused in {path}: {value}.", path=path, value=why.rstrip(".")))
    if as_json:
        documents = [{"file": str(path), **seed.as_json()} for path, seed in seeds]
        print_json({"simulated": loaded.card.simulated, "seeds": documents})
    else:
        print_blocks([_identities_table(seeds, simulated=loaded.card.simulated)])


def _identities_table(seeds: list[tuple[Path, "Identity"]], *, simulated: bool) -> Table:
    title = tr("Seeds")
    if simulated:
        title += tr(" (simulated model)")
    rows: list[list[Cell]] = []
    for path, seed in seeds:
        rows.append([printable(str(path)), seed.number, seed.read_as, seed.nearest or "", percent(seed.probability)])
    return Table(title, [tr("File"), tr("Seed"), tr("Cultivar"), tr("Nearest"), tr("Probability, %")], rows)


@app.command()
def show(model: Path, as_json: AsJson = False) -> None:
    """Show what a model file knows, and how good it is."""
    from station.lightbox.workflow import cultivars

    _print_card(cultivars.read_model(model).card, as_json)


@app.command("list")
def list_models(as_json: AsJson = False) -> None:
    """List the lab's models."""
    from station.lightbox.report.cultivar import model_document
    from station.lightbox.workflow import cultivars

    with open_lab() as lab:
        cards = {stored.name: stored.card for stored in cultivars.kept(lab)}
    if as_json:
        print_json({"models": [{"name": name} | model_document(card) for name, card in cards.items()]})
    else:
        rows: list[list[Cell]] = [
            [name, card.method, percent(card.assessment.accuracy), ", ".join(card.cultivars)]
            for name, card in cards.items()
        ]
        print_blocks([Table(tr("Models"), [tr("Model"), tr("Method"), tr("Accuracy, %"), tr("Cultivars")], rows)])


@app.command()
def study(
    folder: _Folder = None,
    out: Annotated[Path | None, typer.Option(help="Write it, with its plots if this is a PDF."), OUTPUT] = None,
    scaling: _Scaling = Scaling.RAW,
    ellipse: _Ellipse = _CENTRAL,
    collection: _Set = None,
    as_json: AsJson = False,
) -> None:
    """Run the paper's analysis: PCA, Kennard-Stone, and PLS-DA and SPA-LDA on each subset of channels."""
    from station.core.reports.formats import format_of
    from station.lightbox.workflow import studies

    if out:
        format_of(out)  # Refuses an unknown format before the long work.
    with (
        _open_references(folder, collection, ellipse) as source,
        progress_bar(tr("Comparing the channels")) as progress,
    ):
        report = studies.paper_study(source, scaling, progress)
    if out:
        studies.save_study(report, out)
    if as_json:
        print_json(report.data)
    else:
        print_blocks(report.sections[0].blocks)


@app.command()
def histograms(
    out: Annotated[Path, typer.Option(help="The table to write: .csv or .xlsx."), OUTPUT],
    folder: _Folder = None,
    ellipse: _Ellipse = _CENTRAL,
    collection: _Set = None,
) -> None:
    """Export each reference picture's 7 × 256 histogram counts."""
    from station.lightbox.workflow import studies

    with _open_references(folder, collection, ellipse) as source, progress_bar(tr("Reading")) as progress:
        rows = studies.save_histograms(source, out, progress)
    say(tr("Wrote {rows} to {out}.", rows=plural(rows, "row", "rows"), out=out))


@app.command()
def review(
    folder: _Folder = None,
    out: Annotated[Path | None, typer.Option(help="Write it, with its gallery if this is a PDF."), OUTPUT] = None,
    collection: _Set = None,
    as_json: AsJson = False,
) -> None:
    """Look over the references, and name those that look misfiled."""
    from station.core.reports.formats import format_of
    from station.lightbox.report.references import review_report
    from station.lightbox.workflow import reviewing, studies

    if out:
        format_of(out)  # Refuses an unknown format before the long work.
    with _open_references(folder, collection, _CENTRAL) as source, progress_bar(tr("Reading")) as progress:
        report = review_report(reviewing.of_source(source, progress))
    if out:
        studies.save_study(report, out)
    if as_json:
        print_json(report.data)
    else:
        print_blocks([block for block in report.sections[0].blocks if isinstance(block, Conclusion | Table)])


def tray(
    image: Path,
    overlay: editing.Overlay = None,
    mm_per_pixel: Annotated[float | None, typer.Option(help="The scale. Without it, sizes are in pixels.")] = None,
    out: Annotated[Path | None, typer.Option(help="Write the measurements to this .csv or .xlsx."), OUTPUT] = None,
    region: editing.SearchRegion = None,
    add: editing.AddAt = None,
    remove: editing.Remove = None,
    split: editing.SplitAt = None,
    merge: editing.Merge = None,
    seeds: editing.AreSeeds = None,
    foreign: editing.AreForeign = None,
    lot: Annotated[str | None, typer.Option(help="Keep the count with this lot.")] = None,
    by: By = None,
    as_json: AsJson = False,
) -> None:
    """Count and measure the seeds in one photograph."""
    from station.lightbox.workflow import studies, trays

    edits = editing.edits_of(
        region=region, add=add, split=split, remove=remove, merge=merge, seeds=seeds, foreign=foreign
    )

    def save(counted: trays.Tray) -> None:
        if out:
            studies.save_measurements(counted.seeds, out)
        if lot is not None:
            with open_lab(by) as lab:
                number = trays.keep(lab, lot, counted)
            warn(tr("Kept with the lot {lot} as tray count {number}.", lot=lot, number=number))

    editing.show(trays.of_file(image, overlay, mm_per_pixel, edits, save), as_json=as_json)
