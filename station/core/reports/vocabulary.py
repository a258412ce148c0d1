"""Words that records and JSON keep in English, and that are translated where they are shown."""

from languages import phrase, tr

WORDS = (
    *(phrase("full"), phrase("partially full"), phrase("damaged"), phrase("empty")),
    *(phrase("normal"), phrase("abnormal"), phrase("hard"), phrase("fresh"), phrase("dead")),
    *(phrase("pass"), phrase("fail"), phrase("in progress"), phrase("no minimum")),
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
