"""Cryo-EM, tomography and diffraction reconstruction on CPU cores and NVIDIA GPUs.

Each function takes file names, NumPy arrays or GPU tensors. Its keywords are named as the flags of
the command that does the same.
"""

from ._errors import InputError, RunError
from ._operations import (
    backproject,
    forward,
    fsc,
    integrate,
    reconstruct_fourier,
    regrid,
    sart,
    solve,
)
from ._projector import Projector
from ._results import Curves, Fsc, Map, Slices, Views, Volume
from ._runtime import Runtime
from ._streams import BackprojectStream, FourierStream, Integrator, RegridStream
from .lib._core import version as __version__

__all__ = [
    "BackprojectStream",
    "Curves",
    "FourierStream",
    "Fsc",
    "InputError",
    "Integrator",
    "Map",
    "Projector",
    "RegridStream",
    "RunError",
    "Runtime",
    "Slices",
    "Views",
    "Volume",
    "__version__",
    "backproject",
    "forward",
    "fsc",
    "integrate",
    "reconstruct_fourier",
    "regrid",
    "sart",
    "solve",
]
