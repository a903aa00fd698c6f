"""One function for each operation."""

from __future__ import annotations

from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from . import _arrays, _particles, _values
from ._calls import make_curves, prepare, prepare_fourier
from ._errors import InputError
from ._results import Curves, Fsc, Map, Slices, Views, Volume, make_map, make_slices, make_volume
from ._spellings import BACKPROJECT, FORWARD, FOURIER, FSC, INTEGRATE, REGRID, SART, SOLVE
from ._streams import FourierStream
from .lib import _core

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from . import _options
    from ._types import Source, Sources


@FOURIER.document
def reconstruct_fourier(input: Any, **options: Unpack[_options.Fourier]) -> Map:
    """Reconstructs a cryo-EM map from particle images and their poses.

    Parameters
    ----------
    input : Source or data frames
        A .star, .xmd or .cs file, or what `starfile.read` returns. Or square images as
        [particle, row, column], which need `particles`.
    """
    members, listener = prepare_fourier(FOURIER, {"input": input, **options})
    particles = members.pop("particles", None)
    is_table = _arrays.is_name(input) or _particles.is_star(input)
    has_table = _arrays.is_name(particles) or _particles.is_star(particles)
    if is_table and particles is not None:
        raise InputError("`particles` goes with an array of images, not with a name or a table")
    if _arrays.is_lazy(input) and not has_table:
        options.pop("particles", None)
        with FourierStream(**options) as stream:
            stream.add(input, particles)
            return stream.finish()

    with ExitStack() as files:

        def name_for(table: Any, keyword: str) -> str:
            if _arrays.is_name(table):
                return _values.name(table, keyword)
            if "checkpoint.file" in members:
                raise InputError("`checkpoint` needs the particles in a file, not in data frames")
            name = files.enter_context(_particles.as_star_file(table, not is_table))
            listener.aliases |= {rf"{name}\b": f"`{keyword}`", r" \(line \d+\)": ""}
            return name

        if is_table:
            members["input"] = name_for(input, "input")
        elif has_table:
            members["input"] = name_for(particles, "particles")
            members["images"] = _arrays.readable(input, "input")
        else:
            members["input"] = _arrays.readable(input, "input")
            count = _arrays.count_images(input)
            members["particles"] = _particles.columns_of(particles, count, members)
        with listener.call() as call:
            return make_map(
                _core.reconstruct_fourier(call.runtime, members, listener), listener.arrays
            )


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
    """
    members, listener = prepare(INTEGRATE, {"input": input, **options}, "errors_into")
    with listener.call() as call:
        return make_curves(
            _core.integrate(call.runtime, members, listener), listener, members, input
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


@FSC.document
def fsc(first: Source, second: Source, **options: Unpack[_options.Fsc]) -> Fsc:
    """Compares two cubic maps: their Fourier shell correlation, their correlation and their scale.

    Parameters
    ----------
    first, second : Source
        Arrays as [z, y, x], or MRC or Spider files.
    """
    # The library reads no map from HDF5.
    maps = {"first": first, "second": second, "mask": options.get("mask")}
    maps = {name: _arrays.numbers(v) if _arrays.is_lazy(v) else v for name, v in maps.items()}
    members, listener = prepare(FSC, {**options, **maps})
    with listener.call() as call:
        return Fsc(**_core.fsc(call.runtime, members, listener))
