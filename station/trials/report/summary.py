"""What a trial holds so far. It gives no value away, since graders may see it."""

from collections import Counter

from station.core.language import tr
from station.core.reports.model import Block, Cell, Facts, Paragraph, Table
from station.core.text import first_few
from station.trials.analysis.vigor.layout import checks_of
from station.trials.trial import Trial


def summary(trial: Trial) -> list[Block]:
    plots = trial.plots
    counts = Counter((each.trait, each.grader) for each in trial.observations)
    facts = [
        (tr("Plots"), str(len(plots))),
        (tr("Genotypes"), str(len({plot.genotype for plot in plots}))),
        (tr("Blocks"), str(len({(plot.environment, plot.block) for plot in plots if plot.block}))),
        (tr("Environments"), first_few(sorted({plot.environment for plot in plots})) or "–"),
        (tr("Checks"), first_few(sorted(checks_of(trial))) or "–"),
    ]
    if trial.scale:
        if trial.higher_is_better:
            scale = tr("{scale}. Higher is better.", scale=trial.scale)
        else:
            scale = tr("{scale}. Lower is better.", scale=trial.scale)
        facts.append((tr("Scale"), scale))
    blocks: list[Block] = [Facts(facts)]
    if not plots:
        blocks.append(Paragraph(tr("Import its field layout, or a table of its results.")))
    elif counts:
        rows: list[list[Cell]] = [[tr(trait), grader, count] for (trait, grader), count in sorted(counts.items())]
        blocks.append(Table(tr("Observations"), [tr("Trait"), tr("Grader"), tr("Values")], rows))
    return blocks
