"""Genotypes across environments: AMMI, classic and Bayesian."""
