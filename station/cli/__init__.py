"""The commands. Each imports its workflow when it runs, so start-up stays short."""

import os

# The station's matrices are small. Spare BLAS threads would only spin, and take a core from the window.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
