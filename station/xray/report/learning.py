"""A grade model, as a report block."""

from calibration.suggestion import GradeCard
from station.core.language import tr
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
