"""The germination test, of plain replicates or of the seeds that were X-rayed."""
