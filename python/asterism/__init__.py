"""Cryo-EM, tomography and diffraction reconstruction on CPU cores and NVIDIA GPUs.

Each function takes file names, NumPy arrays or GPU tensors. Its keywords are named as the flags of
the command that does the same.
"""

from ._cryo import fsc, mask, postprocess, project, reconstruct_fourier
from ._errors import InputError, RunError
from ._operations import backproject, forward, integrate, regrid, sart, solve
from ._projector import MapProjector, Projector
from ._results import Curves, Fsc, Map, Mask, Projections, SharpenedMap, Slices, Views, Volume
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
    "MapProjector",
    "Mask",
    "Projections",
    "Projector",
    "RegridStream",
    "RunError",
    "Runtime",
    "SharpenedMap",
    "Slices",
    "Views",
    "Volume",
    "__version__",
    "backproject",
    "forward",
    "fsc",
    "integrate",
    "mask",
    "postprocess",
    "project",
    "reconstruct_fourier",
    "regrid",
    "sart",
    "solve",
]
