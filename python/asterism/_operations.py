"""One function for each operation of tomography and diffraction."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ._arrays import ArrayKind
from ._calls import make_curves, prepare
from ._results import Curves, Slices, Views, Volume, make_slices, make_volume
from ._spellings import BACKPROJECT, FORWARD, INTEGRATE, REGRID, SART, SOLVE, Apart
from .lib import _core

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from . import _options
    from ._types import Source, Sources


@BACKPROJECT.document
def backproject(input: Source, **options: Unpack[_options.Backproject]) -> Slices:
    """Reconstructs slices of tomography, laminography or a cone beam by filtered backprojection.

    Parameters
    ----------
    input : Source
        The views as [view, row, column]; or a DXchange, NXtomo, TIFF or MRC file, a folder or a
        pattern. Counts need `flats`; other views need `transmission` or `line_integrals`.
    """
    members, listener = prepare(BACKPROJECT, {"input": input, **options})
    with listener.call() as call:
        return make_slices(_core.backproject(call.runtime, members, listener), listener.arrays)


@SART.document
def sart(input: Source, **options: Unpack[_options.Sart]) -> Slices:
    """Reconstructs slices of a parallel or fan beam scan iteratively.

    Parameters
    ----------
    input : Source
        As for `backproject`. With `sinogram`, it is [slice, view, column] or [view, column].
    """
    members, listener = prepare(SART, {"input": input, **options})
    with listener.call() as call:
        return make_slices(_core.sart(call.runtime, members, listener), listener.arrays)


@SOLVE.document
def solve(input: Source, **options: Unpack[_options.Solve]) -> Slices:
    """Reconstructs a volume iteratively, for any beam: by SIRT, OS-SART, CGLS or total variation.

    Parameters
    ----------
    input : Source
        As for `backproject`.
    """
    members, listener = prepare(SOLVE, {"input": input, **options})
    with listener.call() as call:
        return make_slices(_core.solve(call.runtime, members, listener), listener.arrays)


@FORWARD.document
def forward(input: Source, **options: Unpack[_options.Forward]) -> Views:
    """Computes the line integrals of a volume. For a loop, or for gradients, use `Projector`.

    Parameters
    ----------
    input : Source
        The volume as [z, y, x]; or a file, a folder or a pattern of slices.
    """
    members, listener = prepare(FORWARD, {"input": input, **options})
    with listener.call() as call:
        fields = _core.forward(call.runtime, members, listener)
        return Views(values=listener.arrays.get("into"), **fields)


@INTEGRATE.document
def integrate(input: Sources, **options: Unpack[_options.Integrate]) -> Curves:
    """Integrates diffraction frames azimuthally. For a loop over frames, use `Integrator`.

    Parameters
    ----------
    input : Sources
        One frame or a stack of them; or a file, a folder or a pattern, or a list of those.
        With a list in `poni`, the curves of its entries, or of its frames, are merged.
    """
    like = input
    if isinstance(options.get("poni"), list | tuple) and isinstance(input, list | tuple) and input:
        input, like = Apart(input), input[0]
    members, listener = prepare(INTEGRATE, {"input": input, **options}, "errors_into")
    listener.kind = ArrayKind.of(like)
    with listener.call() as call:
        return make_curves(
            _core.integrate(call.runtime, members, listener), listener, members, like
        )


@REGRID.document
def regrid(input: Sources, **options: Unpack[_options.Regrid]) -> Volume:
    """Puts the coherent diffraction frames of a turning sample into a volume of reciprocal space.

    Parameters
    ----------
    input : Sources
        The frames as [frame, row, column]; or a file, a folder or a pattern, or a list of those.
    """
    members, listener = prepare(REGRID, {"input": input, **options}, "counts_into")
    with listener.call() as call:
        return make_volume(_core.regrid(call.runtime, members, listener), listener.arrays)
