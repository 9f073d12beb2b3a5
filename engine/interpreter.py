"""Settings for a process that is soundsight's own. A program that imports `engine` keeps its own."""

import gc
import os
import sys


def tune_interpreter() -> None:
    """To be called before NumPy is imported."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its pool spins from the start, and is never needed
    gc.set_threshold(5000)  # or a tenth of importing goes on searching new modules for garbage
    sys.setswitchinterval(0.0003)  # a stage that is back from OpenCV need not wait 5 ms for an import
