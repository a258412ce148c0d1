"""The gallery of a model's references, in which those that look misfiled come first."""

import textwrap
from dataclasses import asdict
from functools import partial
from pathlib import PurePath

from station.core.language import plural, tr
from station.core.reports.model import SIMULATED, Block, Conclusion, Figure, Gallery, Paragraph, Report, Section
from station.lightbox.report import cultivar
from station.lightbox.results import ReferenceReview, ReviewedSeed

_MOST_SUSPECTS_SHOWN = 72
_MOST_SHOWN = 360
"""Of the other seeds, shared among the cultivars."""
_COLUMNS = 6
_CAPTION_WIDTH = 13


def review_report(review: ReferenceReview) -> Report:
    suspects = review.suspects
    blocks: list[Block] = [_conclusion(review)]
    if suspects:
        doubtful = [seed for seed in review.most_doubtful_first if seed.is_doubtful][:_MOST_SUSPECTS_SHOWN]
        blocks.append(Gallery([_figure(seed) for seed in doubtful], _COLUMNS, height_mm=24))
    blocks += cultivar.reference_tables(suspects, review.merged)

    cultivars = list(dict.fromkeys(seed.filed_as for seed in review.seeds))
    most_of_one = max(_MOST_SHOWN // len(cultivars) // _COLUMNS, 1) * _COLUMNS
    for name in cultivars:
        own = [seed for seed in review.most_doubtful_first if seed.filed_as == name and not seed.is_doubtful]
        shown = own[:most_of_one]
        text = tr(
            "{cultivar}: {shown} of {count} seeds, those most like another cultivar first.",
            cultivar=name,
            shown=len(shown),
            count=len(own),
        )
        blocks += [Paragraph(text), Gallery([_figure(seed) for seed in shown], _COLUMNS, height_mm=24)]
    return Report(
        title=tr("References"),
        identifier=review.name,
        lab_name="",
        lab_address="",
        marks=[tr(SIMULATED)] if review.simulated else [],
        sections=[Section(tr("Result"), blocks)],
        data={"seeds": len(review.seeds), "suspects": [asdict(each) for each in suspects], "merged": review.merged},
    )


def _conclusion(review: ReferenceReview) -> Conclusion:
    text = tr("Each of {seeds} was compared with the others.", seeds=plural(len(review.seeds), "seed", "seeds"))
    if not review.suspects:
        return Conclusion(tr("References"), tr("None looks misfiled"), text, "good")
    headline = tr("Seeds that look misfiled: {count}", count=len(review.suspects))
    return Conclusion(tr("References"), headline, text, "caution")


def _figure(seed: ReviewedSeed) -> Figure:
    caption = " ".join(textwrap.wrap(PurePath(seed.name).name.replace("_", "_ "), _CAPTION_WIDTH))  # So it can break.
    if seed.is_doubtful:
        caption = tr("{name}: {filed}, like {other}", name=caption, filed=seed.filed_as, other=seed.looks_like)
    return Figure(caption, partial(bytes, seed.thumbnail), "jpg")
