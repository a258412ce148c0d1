"""A lot's test report."""
