"""The window, the command line and the demo: the one place that lists the benches."""

import os

# The station's matrices are small. Spare BLAS threads would only spin, and take a core from the window.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
