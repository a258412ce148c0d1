"""Whether a sampler's figures can be trusted, in plain words."""

from station.core.language import tr
from station.core.reports.model import Block, Conclusion, Paragraph
from station.core.statistics import chains


def convergence(max_rhat: float | None, min_ess: float | None) -> Block:
    if max_rhat is None or min_ess is None:
        return Conclusion(
            tr("Chains"), tr("The chains did not converge"), tr("A chain is stuck. Do not rely on the figures."), "bad"
        )
    figures = tr(
        "R-hat is at most {max_rhat:.3f}, with at least {min_ess:.0f} effective draws.",
        max_rhat=max_rhat,
        min_ess=min_ess,
    )
    if chains.is_enough(max_rhat, min_ess):
        return Paragraph(tr("The chains converged. {figures}", figures=figures))
    text = tr(
        "{figures} They need {max_rhat} and {min_ess}. Treat the figures as rough.",
        figures=figures,
        max_rhat=chains.MAX_RHAT,
        min_ess=chains.MIN_ESS,
    )
    return Conclusion(tr("Chains"), tr("The chains did not converge"), text, "bad")
