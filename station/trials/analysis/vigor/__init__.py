"""Mixed models of one field trial: genotype effects, and how far to trust them.

``analysis`` is the way in. ``layout`` chooses the terms, and ``design`` and ``equations`` hold the linear algebra of
all methods: REML in ``linear``, the Laplace approximation in ``threshold``, and MCMC in ``bayes`` and ``sampler``.
"""
