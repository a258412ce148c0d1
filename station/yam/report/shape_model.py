"""A shape model as report blocks."""

from functools import partial

from calibration.yam.model import ShapeCard, ShapeMethod, ShapeModel
from station.core.language import figure, fill_in, plural, tr
from station.core.reports.model import Block, Conclusion, Facts, Figure, Gallery, Number, Table, percent
from station.yam.report import plots


def model_blocks(model: ShapeModel) -> list[Block]:
    """How to measure for the model, what it was fitted to, its errors and its plots."""
    card = model.card
    criterion = tr("Expected error of piece weight") if card.method == ShapeMethod.PROCESS else tr("MSE, mm²")
    side_by_side = [
        Figure(tr("Error by key position"), partial(plots.error_surface, model, criterion)),
        Figure(tr("Coefficients along the yam"), partial(plots.coefficients, model)),
    ]
    examples = Figure(
        tr("Readings, smoothed shapes, and shapes predicted without the yam"), partial(plots.examples, model)
    )
    return [_instructions(card), _facts(card), _errors(card), Gallery(side_by_side, 2, 50), Gallery([examples], 1, 65)]


def _instructions(card: ShapeCard) -> Conclusion:
    where = tr(" and ").join(figure(position) for position in card.key_positions_mm)
    text = tr(
        "Trim the neck where it is {neck_mm:.0f} mm thick. Measure the length{weighed}, and take the diameter at "
        "{where} mm from that end. On yams that it was not fitted to, a piece's weight is off by about "
        "{piece_error_cv:.0%}.",
        neck_mm=card.neck_mm,
        weighed=tr(", weigh the yam") if card.weighed else "",
        where=where,
        piece_error_cv=card.piece_error_cv,
    )
    return Conclusion(tr("Shape model"), tr("Measure at {where} mm", where=where), text)


def _facts(card: ShapeCard) -> Facts:
    source = tr("{yams} of {source}", yams=plural(card.yams, "yam", "yams"), source=card.source)
    if card.simulated:
        source += tr(" (simulated)")
    density = fill_in("{density:.3f} g/cm³", density=card.density_g_cm3)
    if not card.density_measured:
        density += tr(", assumed, since no training yam was weighed")
    variances = tr("σ² {sigma2:.3g}, median τ² {tau2_median:.3g}", sigma2=card.sigma2, tau2_median=card.tau2_median)
    return Facts([(tr("Fitted to"), source), (tr("Density"), density), (tr("Variances"), variances)])


def _errors(card: ShapeCard) -> Table:
    return Table(
        tr("Errors"),
        [tr("Method"), tr("MSE in sample, mm²"), tr("Leaving one yam out, mm²"), tr("Piece weight, %")],
        [[card.method, Number(card.mse, 2), Number(card.mse_cv, 2), percent(card.piece_error_cv)]],
    )
