"""Words that records and JSON keep in English, and that are translated where they are shown."""

from station.core.language import phrase, tr
from station.core.statistics.estimate import Estimate

WORDS = (
    *(phrase("full"), phrase("partially full"), phrase("damaged"), phrase("empty")),
    *(phrase("normal"), phrase("abnormal"), phrase("hard"), phrase("fresh"), phrase("dead")),
    *(phrase("pass"), phrase("fail"), phrase("in progress"), phrase("no minimum")),
    *(phrase("too few seeds"), phrase("more seeds"), phrase("label not in the model"), phrase("retest")),
    *(
        phrase("incomplete"),
        phrase("no specification"),
        phrase("germination"),
        phrase("purity"),
        phrase("physical purity"),
    ),
    *(phrase("refused"), phrase("outcome unknown"), phrase("cut"), phrase("set aside"), phrase("found cut as planned")),
    *(phrase("length"), phrase("diameter"), phrase("balance"), phrase("weight"), phrase("direction"), phrase("size")),
    *(phrase("lots"), phrase("days"), phrase("lots and days"), phrase("seeds")),
    *(phrase("species"), phrase("cultivar"), phrase("customer"), phrase("sample")),
    *(phrase("sampled on"), phrase("received on")),
    *(phrase("genotype"), phrase("block"), phrase("plot"), phrase("grader"), phrase("error"), phrase("residual")),
    *(phrase("environment"), phrase("block(environment)"), phrase("genotype:environment"), phrase("threshold")),
    *(phrase("rating"), phrase("biomass"), phrase("yield")),
    *(phrase("stable"), phrase("specific"), phrase("uncertain"), phrase("remainder")),
    *(phrase("cultivar model"), phrase("grade model"), phrase("yam shape model"), phrase("lightbox calibration")),
)


def term(name: str) -> str:
    """A model's term, such as ``residual`` or ``residual Site 1``, where only the first word is Seedlab's."""
    word, space, rest = name.partition(" ")
    return tr(word) + space + rest


def interval(estimate: Estimate, scale: float = 1, digits: int = 4) -> str:
    """An estimate's 95% interval, in words."""
    return tr(
        "{low:.{digits}f} to {high:.{digits}f}",
        low=scale * estimate.low,
        digits=digits,
        high=scale * estimate.high,
    )
