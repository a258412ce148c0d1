"""Genotypes across environments: additive main effects and multiplicative interaction (AMMI), classic and Bayesian.

``analysis`` is the way in. A *cell* is a genotype in an environment, a *table* is genotypes by environments, and an
*axis* is one multiplicative term of the interaction.
"""
