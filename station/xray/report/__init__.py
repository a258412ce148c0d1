"""The X-ray result as report blocks and as JSON."""
