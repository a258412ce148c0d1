"""Whether a sampler's figures can be trusted, in plain words."""

from station.engines import chains
from station.reports.model import Block, Finding, Paragraph


def convergence(max_rhat: float | None, min_ess: float | None) -> Block:
    if max_rhat is None or min_ess is None:
        return Finding("Chains", "The chains did not converge", "A chain is stuck. Do not rely on the figures.", "bad")
    figures = f"R-hat is at most {max_rhat:.3f}, with at least {min_ess:.0f} effective draws."
    if chains.is_enough(max_rhat, min_ess):
        return Paragraph(f"The chains converged. {figures}")
    text = f"{figures} They need {chains.MAX_RHAT} and {chains.MIN_ESS}. Treat the figures as rough."
    return Finding("Chains", "The chains did not converge", text, "bad")
