"""One function for each operation of cryo-EM."""

from __future__ import annotations

from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from . import _arrays, _particles
from ._calls import prepare, prepare_fourier
from ._cryo_spellings import FOURIER, FSC, MASK, POSTPROCESS, PROJECT
from ._errors import InputError
from ._results import Fsc, Map, Mask, Projections, SharpenedMap, make_map
from ._streams import FourierStream
from .lib import _core

if TYPE_CHECKING:
    from collections.abc import Mapping

    from typing_extensions import Unpack

    from . import _options
    from ._types import Source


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
            if "checkpoint.file" in members and not _arrays.is_name(table):
                raise InputError("`checkpoint` needs the particles in a file, not in data frames")
            return files.enter_context(_particles.name_of(table, keyword, listener, not is_table))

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
            fields = _core.reconstruct_fourier(call.runtime, members, listener)
            return make_map(fields, listener.arrays, listener.kind.adopt)


def with_maps_read(options: dict[str, Any]) -> dict[str, Any]:
    """The library reads no map from HDF5."""
    maps = ("input", "first", "second", "mask", "and_", "or_", "and_not", "or_not")
    return {
        name: _arrays.numbers(value) if name in maps and _arrays.is_lazy(value) else value
        for name, value in options.items()
    }


def with_input(input: Any, options: Mapping[str, Any]) -> dict[str, Any]:
    """A result as the input also gives its pixel size."""
    if not isinstance(input, Map | SharpenedMap):
        return with_maps_read({"input": input, **options})
    if input.values is None:
        raise InputError("`input` is a result without values; give the name of its file")
    size = input.pixel_size if isinstance(input, Map) else input.fsc.pixel_size
    return with_input(input.values, {**options, "angpix": options.get("angpix") or size or None})


@FSC.document
def fsc(first: Source, second: Source, **options: Unpack[_options.Fsc]) -> Fsc:
    """Compares two cubic maps: their Fourier shell correlation, their correlation and their scale.

    Parameters
    ----------
    first, second : Source
        Arrays as [z, y, x], or MRC or Spider files.
    """
    members, listener = prepare(FSC, with_maps_read({"first": first, "second": second, **options}))
    with listener.call() as call:
        return Fsc(**_core.fsc(call.runtime, members, listener))


@POSTPROCESS.document
def postprocess(
    first: Source | Map, second: Source | None = None, **options: Unpack[_options.Postprocess]
) -> SharpenedMap:
    """Masks two half maps, finds their resolution, and sharpens their mean.

    Parameters
    ----------
    first, second : Source
        The unfiltered half maps, as arrays or files. A `Map` with halves stands for both, and so
        does a file with "half1" in its name.
    """
    given: dict[str, Any] = {"first": first, "second": second, **options}
    if isinstance(first, Map):
        if first.halves is None or second is not None:
            raise InputError(
                "a Map must have been made with `half_maps` and no `output`, and needs no `second`"
            )
        given["first"], given["second"] = first.halves
        given["angpix"] = options.get("angpix") or first.pixel_size or None
    members, listener = prepare(POSTPROCESS, with_maps_read(given), "masked_into", "mask_into")
    listener.kind = _arrays.ArrayKind.of(given["first"])
    with listener.call() as call:
        fields = _core.postprocess(call.runtime, members, listener)
    return SharpenedMap(
        values=listener.arrays.get("into"),
        masked=listener.arrays.get("masked_into"),
        mask=listener.arrays.get("mask_into"),
        b_factor=fields["b_factor"],
        fsc=Fsc(**fields["fsc"]),
    )


@MASK.document
def mask(
    input: Source | Map | SharpenedMap | None = None, **options: Unpack[_options.Mask]
) -> Mask:
    """Makes a soft mask around the density of a map, or a spherical one.

    Parameters
    ----------
    input : Source
        A cubic map: an array of [z, y, x], a file or a result. A sphere has `box_size` instead.
    """
    members, listener = prepare(MASK, with_input(input, options))
    with listener.call() as call:
        fields = _core.mask(call.runtime, members, listener)
        return Mask(values=listener.arrays.get("into"), **fields)


@PROJECT.document
def project(
    input: Source | Map | SharpenedMap, particles: Any, **options: Unpack[_options.Project]
) -> Projections:
    """Projects a map at the poses of particles. For a loop, or for gradients, use `MapProjector`.

    Parameters
    ----------
    input : Source
        A cubic map: an array of [z, y, x], a file or a result.
    particles
        A .star, .xmd or .cs file, what `starfile.read` returns, or a column of each of rot, tilt,
        psi and more.
    """
    members, listener = prepare(PROJECT, with_input(input, {"particles": particles, **options}))
    with _particles.poses_in(members, listener), listener.call() as call:
        fields = _core.project(call.runtime, members, listener)
        return Projections(values=listener.arrays.get("into"), **fields)
