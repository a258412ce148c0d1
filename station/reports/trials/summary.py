"""What a trial holds so far. It gives no value away, since graders may see it."""

from collections import Counter

from station.engines.vigor.layout import checks_of
from station.reports.model import Block, Cell, Facts, Paragraph, Table
from station.text import first_few
from station.trial import Trial


def summary(trial: Trial) -> list[Block]:
    plots, counts = trial.plots, Counter((each.trait, each.grader) for each in trial.observations)
    facts = [
        ("Plots", str(len(plots))),
        ("Genotypes", str(len({plot.genotype for plot in plots}))),
        ("Blocks", str(len({(plot.environment, plot.block) for plot in plots if plot.block}))),
        ("Environments", first_few(sorted({plot.environment for plot in plots})) or "–"),
        ("Checks", first_few(sorted(checks_of(trial))) or "–"),
    ]
    if trial.scale:
        facts.append(
            (
                "Scale",
                f"{trial.scale}. Higher is better." if trial.higher_is_better else f"{trial.scale}. Lower is better.",
            )
        )
    if not plots:
        return [Facts(facts), Paragraph("Import its field layout, or a table of its results.")]
    rows: list[list[Cell]] = [[*key, count] for key, count in sorted(counts.items())]
    return [Facts(facts), *([Table("Observations", ["Trait", "Grader", "Values"], rows)] if rows else [])]
