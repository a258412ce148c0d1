"""Mixed models of one field trial: genotype effects, and how far to trust them."""
