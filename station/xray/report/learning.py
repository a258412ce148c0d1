"""What was learned, in words."""

from calibration.suggestion import GradeCard, LearnedFinder
from station.core.language import plural, tr
from station.core.reports.model import Conclusion


def grade_model(card: GradeCard) -> Conclusion:
    sentences = [tr("Learned from {seeds} seeds of {source}.", seeds=card.seeds, source=card.source)]
    if card.confident_error is not None:
        sentences.append(
            tr(
                "It is confident of {confident_share:.0%} of seeds, and wrong on {confident_error:.1%} of those.",
                confident_share=card.confident_share,
                confident_error=card.confident_error,
            )
        )
    return Conclusion(
        tr("Grade model"),
        tr("Right on {accuracy:.1%} of seeds in images held out", accuracy=card.accuracy),
        " ".join(sentences),
    )


def seed_finder(finder: LearnedFinder | None) -> str:
    """What came of teaching the finder."""
    if finder is None:
        return tr("The plain seed finder stays: it gets these sheets right, or they have too few seeds to learn from.")
    return tr("The seed finder has learned from {sheets}.", sheets=plural(finder.sheets, "sheet", "sheets"))
