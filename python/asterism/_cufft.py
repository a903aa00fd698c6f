"""Finds the cuFFT of the `cuda` extra. The commands use this too, so it imports nothing slow."""

import glob
import os
from importlib.util import find_spec

VARIABLE = "ASTERISM_CUFFT_DIR"


def find_folder() -> str:
    """Empty if the system's own is to be loaded."""
    if VARIABLE in os.environ:
        return os.environ[VARIABLE]
    package = find_spec("nvidia")
    for root in (package and package.submodule_search_locations) or ():
        for library in sorted(glob.glob(f"{glob.escape(root)}/*/lib/libcufft.so.*")):
            return os.path.dirname(library)
    return ""
