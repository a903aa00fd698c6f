"""What the functions and the streams do alike between their keywords and their results."""

from collections.abc import Mapping
from dataclasses import replace
from math import prod
from typing import Any

import numpy as np

from . import _arrays, _particles
from ._errors import InputError
from ._keywords import Keywords, Members
from ._listener import Listener
from ._results import Curves


def prepare(
    keywords: Keywords, options: Mapping[str, Any], *results: str
) -> tuple[Members, Listener]:
    """`results` are the destinations beside `into` that take arrays if no file is named."""
    members = keywords.members_for(options)
    listener = Listener(keywords.phrases, members.pop("progress", None))
    listener.out = members.pop("out", None)
    listener.kind = _arrays.ArrayKind.of(options.get("input"))
    if "input" in options:
        listener.aliases["<array>"] = "`input`"
    if "output" not in members or listener.out is not None:
        members["into"] = True
    if "output" not in members:
        members.update(dict.fromkeys(results, True))
    return members, listener


def prepare_fourier(keywords: Keywords, options: Mapping[str, Any]) -> tuple[Members, Listener]:
    halves = ("half1_into", "half2_into") if options.get("half_maps") else ()
    members, listener = prepare(keywords, options, *halves)
    if members.get("each_class") and listener.out is None:
        for destination in ("into", *halves):
            members.pop(destination, None)
    _particles.resolve_ctf(members)
    for name in members:
        if name.startswith("ewald.") and "ewald" not in members:
            word = keywords.phrases.get(name) or keywords.phrases[f"{name} = false"]
            raise InputError(f"{word} needs `ewald`")
    return members, listener


def make_curves(
    fields: dict[str, Any], listener: Listener, members: Members, frames: Any
) -> Curves:
    """The curves have the leading axes of an array of frames, and a sum has none."""
    arrays, listener.arrays = listener.arrays, {}
    shape = getattr(frames, "shape", None)
    for member, array in arrays.items():
        if array is listener.out:
            continue
        is_merged_stack = shape is not None and len(array) == 1 < fields["frames"] == prod(
            shape[:-2]
        )
        if members.get("sum") or is_merged_stack:
            arrays[member] = array[0]
        elif shape is not None and "frames.range" not in members:
            arrays[member] = array.reshape(*shape[:-2], *array.shape[1:])
    for axis in ("radial", "azimuthal"):
        if fields[axis] is not None:
            fields[axis] = listener.kind.convert(fields[axis])
    return Curves(intensity=arrays.get("into"), sigma=arrays.get("errors_into"), **fields)


def join_curves(parts: list[Curves], out: Any) -> Curves:
    return replace(
        parts[0],
        intensity=np.concatenate([part.intensity for part in parts]) if out is None else out,
        sigma=np.concatenate([part.sigma for part in parts]),
        frames=sum(part.frames for part in parts),
    )
