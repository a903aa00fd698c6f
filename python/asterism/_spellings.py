"""The keywords of each operation, as far as they do not follow from its table alone."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from . import _arrays, _values
from ._errors import InputError
from ._keywords import Keyword, Keywords, Members, Setter, Spelling
from .lib import _core


def sets(member: str, convert: _values.Converter) -> Setter:
    return lambda value, name: {member: convert(value, name)}


def switch(name: str, members: Members, text: str) -> Keyword:
    def setter(value: Any, _: str) -> Members:
        return members if _values.switch(value, name) else {}

    return Keyword(name, "bool", text, setter)


def is_auto(value: object) -> bool:
    return isinstance(value, str) and value.lower() == "auto"


def as_given(value: Any, _: str) -> Any:
    return value


def progress(value: Any, name: str) -> Any:
    return value if callable(value) else _values.switch(value, name)


OUT = Keyword(
    "out", "Array", "An array or tensor of float32 that takes the result", sets("out", as_given)
)
RUN = [
    OUT,
    Keyword(
        "progress",
        "Progress | bool",
        "A function of (done, total, unit), or whether to show a bar [in a terminal or a notebook]",
        sets("progress", progress),
    ),
]


CHECKPOINT = Spelling(
    "Name",
    sets("checkpoint.file", _values.name),
    "Save here at intervals, and before ending on Ctrl-C. The same call then goes on from it",
)


def centre(member: str, if_found: Members) -> Spelling:
    def setter(value: Any, name: str) -> Members:
        x, *y = _values.several(value, name, as_given, 1, 2)
        members = dict(if_found) if is_auto(x) else {member: _values.real(x, name)}
        return members | ({"centre_y": _values.real(y[0], name)} if y else {})

    return Spelling('float | Literal["auto"] | tuple[float | Literal["auto"], float]', setter)


def roll_angle(value: Any, name: str) -> Members:
    return {"find_roll": True} if is_auto(value) else {"roll_angle": _values.real(value, name)}


def views(value: Any, name: str) -> list[list[int]]:
    """A list holds ranges, or the numbers of single views."""
    is_list = _values.is_several(value) and not isinstance(value, tuple | range)
    ranges = []
    for each in value if is_list else [value]:
        is_number = not (_values.is_several(each) or isinstance(each, slice))
        ends = _values.span(each, name) if is_number else each
        ranges.append(_values.steps(tuple(ends) if is_number else ends, name, _values.whole))
    return ranges or _values.refuse(value, name, "at least one view", InputError)


def output(value: Any, name: str) -> str:
    """A path loses the slash that marks a folder."""
    text = _values.name(value, name)
    is_folder = isinstance(value, os.PathLike) and not os.path.splitext(text)[1]
    return os.path.join(text, "") if is_folder else text


FILE_OR_FOLDER = Spelling("Name", sets("output", output))


def half_acquisition(value: Any, name: str) -> Members:
    is_on = _values.switch(value, name)
    return {"half_acquisition": is_on, "detects_half_acquisition": is_on}


SCAN_SPELLINGS = {
    "roll_angle": Spelling('float | Literal["auto"]', roll_angle),
    "half_acquisition": Spelling("bool", half_acquisition),
    "scan.views": Spelling(
        "Range | list[int | Range] | Array",
        sets("scan.views", views),
        "Only these, counted from 0: a range, or a list of numbers or of ranges [all]",
    ),
    "output": FILE_OR_FOLDER,
}
SCAN_KEYWORDS = [
    switch(
        "transmission",
        {"scan.signal": "transmission"},
        "The input needs no flat, only the logarithm",
    ),
    switch(
        "line_integrals",
        {"scan.signal": "line-integrals"},
        "The input needs no flat and no logarithm",
    ),
    *RUN,
]
SCAN_PHRASES = {
    "scan.signal = transmission": "`transmission`",
    "scan.signal = line_integrals": "`line_integrals`",
    "find_roll": "`roll_angle='auto'`",
    "centre_x, centre_y": "`center=(x, y)`",
    "parameter = x_centre": "`parameter='x-center'`",
    "zero_padding": "`padding='zero'`",
}

BACKPROJECT = Keywords(
    ["backproject", "run"],
    spellings={**SCAN_SPELLINGS, "centre_x": centre("centre_x", {})},
    more=SCAN_KEYWORDS,
    phrases=SCAN_PHRASES,
)


def size(value: Any, name: str) -> list[int]:
    sides = _values.several(value, name, _values.whole, 1, 2)
    return [sides[0], sides[-1]]


def order(value: Any, name: str) -> Members:
    if not _arrays.is_name(value):
        return {"view_order": _values.several(value, name, _values.whole, 1, 10**9)}
    if isinstance(value, str) and value.lower() in ("golden", "sequential", "random"):
        return {"order": value.lower()}
    return {"order_file": _values.name(value, name)}


SART = Keywords(
    ["sart", "run"],
    spellings={
        **SCAN_SPELLINGS,
        "centre": centre("centre", {"find_centre": True}),
        "checkpoint.file": CHECKPOINT,
        "detector_rows": Spelling("Span", sets("detector_rows", _values.span)),
        "size": Spelling(
            "int | tuple[int, int]",
            sets("size", size),
            "Columns and rows of a slice [the field of view]",
        ),
        "order": Spelling(
            "Name | Sequence[int]",
            order,
            "Of the views: 'golden', 'sequential', 'random', their numbers from 0, or a file of "
            "those [golden]",
        ),
    },
    more=SCAN_KEYWORDS,
    phrases={**SCAN_PHRASES, "view_order": "`order`", "geometry = fanflat": "`geometry='fanflat'`"},
)


SOLVE = Keywords(
    ["solve", "run"],
    spellings={**SCAN_SPELLINGS, "centre_x": centre("centre_x", {}), "checkpoint.file": CHECKPOINT},
    more=SCAN_KEYWORDS,
    phrases=SCAN_PHRASES,
)


def given_centre(value: Any, name: str) -> Members:
    places = _values.several(value, name, _values.real, 1, 2)
    return dict(zip(("centre_x", "centre_y"), places, strict=False))


VIEW_SPELLINGS = {"centre_x": Spelling("float | tuple[float, float]", given_centre)}
FORWARD = Keywords(
    ["forward", "run"],
    spellings={**VIEW_SPELLINGS, "output": FILE_OR_FOLDER},
    more=RUN,
    phrases={"format.type": "`output_type`"},
)
PROJECTOR = Keywords(
    ["forward"], spellings={**VIEW_SPELLINGS, "input": None, "output": None}, phrases={}
)


def sources(value: Any, name: str) -> list[object]:
    """A list of names or of arrays has several; nested lists of numbers are one array."""
    is_list = isinstance(value, list | tuple) and all(
        _arrays.is_name(each) or len(getattr(each, "shape", ())) >= 2 for each in value
    )
    if is_list and not value:
        raise InputError(f"`{name}` is empty")
    return [_values.source(each, name) for each in (value if is_list else [value])]


class Apart(list[Any]):
    """Inputs that each have a calibration of their own."""


def frames(value: Any, name: str) -> list[object]:
    """The library takes several files, but only one array for each calibration."""
    parts = sources(value, name)
    arrays = [part for part in parts if isinstance(part, np.ndarray)]
    if len(arrays) < max(len(parts), 2) or isinstance(value, Apart):
        return parts
    if len({array.shape[-2:] for array in arrays}) > 1:
        raise InputError(f"`{name}` has frames of several shapes")
    return [np.concatenate([array.reshape(-1, *array.shape[-2:]) for array in arrays])]


def images(member: str, others: str) -> Setter:
    def setter(value: Any, name: str) -> Members:
        first, *more = sources(value, name)
        return {member: first, others: more}

    return setter


def require_keys(values: Mapping[str, Any], name: str, *keys: str) -> None:
    if missing := [key for key in keys if values.get(key) is None]:
        raise InputError(f"`{name}` lacks {' and '.join(missing)}")


def poni(value: Any, name: str) -> Members:
    if _arrays.is_name(value):
        return {"poni": _values.name(value, name)}
    if not isinstance(value, Mapping) or "poni1" in value:
        _values.refuse(value, name, "a dict of Asterism's, or a file such as pyFAI's save() writes")
    require_keys(value, name, "distance", "poni")
    calibration = dict(value)
    if not _values.is_several(value.get("pixel")):
        calibration["pixel"] = (value.get("pixel"),) * 2
    return {"calibration": calibration}


def ponis(value: Any, name: str) -> Members:
    if not isinstance(value, list | tuple):
        return poni(value, name)
    if not value:
        raise InputError(f"`{name}` is empty")
    first, *more = (poni(each, name) for each in value)
    return first | {
        f"more_{kind}s": [each[kind] for each in more if kind in each]
        for kind in ("poni", "calibration")
    }


def monitors(value: Any, name: str) -> Members:
    """A list of names or of lists has a monitor for each input; a list of numbers is one."""
    is_list = isinstance(value, list | tuple) and len(value) > 1
    if is_list and all(_arrays.is_name(each) or _values.is_several(each) for each in value):
        first, *more = (_values.source(each, name) for each in value)
        return {"monitor": first, "more_monitors": more}
    return {"monitor": _values.source(value, name)}


def wavelength_for(value: Any, name: str) -> float:
    if not 0.01 <= _values.real(value, name) <= 1e3:
        _values.refuse(value, name, "0.01 to 1000 keV", InputError)
    return _core.kev_angstroms / float(value)


FRAME_SPELLINGS = {
    "frames.inputs": Spelling("Sources", sets("frames.inputs", frames)),
    "frames.mask": Spelling(
        "Sources",
        images("frames.mask", "frames.more_masks"),
        "An image that is not 0 at bad pixels, or a list of them. The detector's gaps and the "
        "files' own masks also hold",
    ),
    "frames.range": Spelling("Span", sets("frames.range", _values.span)),
    "frames.channel": Spelling("str | int", sets("frames.channel", lambda value, _: str(value))),
    "frames.valid_range": Spelling(
        "tuple[float | None, float | None]",
        sets("frames.valid_range", _values.limits),
        "The least and the greatest valid value; one may be None [the file's]",
    ),
    "poni": Spelling(
        "Name | Values",
        poni,
        "pyFAI's calibration as a file, or as a dict of distance, poni, rotation, wavelength, "
        "and detector or pixel",
    ),
}
FRAME_KEYWORDS = [
    Keyword(
        "energy", "float", "In place of the wavelength (in keV)", sets("wavelength", wavelength_for)
    ),
    *RUN,
]
FRAME_PHRASES = {
    "calibration": "`poni`",
    "frames.more_masks": "`mask`",
    "wavelength = a length": "`wavelength` or `energy`",
    "splitting = none": "`split='no'`",
    "angle_oversampling = 1": "`oversampling_rot=1`",
}

INTEGRATE = Keywords(
    ["integrate", "run"],
    spellings={
        **FRAME_SPELLINGS,
        "output": FILE_OR_FOLDER,
        "config": Spelling("Name", sets("config", _values.name)),
        "poni": Spelling(
            "Name | Values | Sequence[Name] | Sequence[Values]",
            ponis,
            FRAME_SPELLINGS["poni"].help + ". A list with one for each input or frame merges them",
        ),
        "monitor": Spelling("Sources", monitors),
        # False has to override pyFAI's settings too.
        "median": Spelling("bool", sets("median", _values.switch)),
        "solid_angle": Spelling(
            "bool", sets("solid_angle", lambda value, name: not _values.switch(value, name))
        ),
        **{
            member: Spelling("Sources", images(member, f"more_{member}s"))
            for member in ("dark", "flat", "variance")
        },
    },
    more=FRAME_KEYWORDS,
    phrases={
        **FRAME_PHRASES,
        **{f"more_{member}s": f"`{member}`" for member in ("dark", "flat", "monitor", "variance")},
    },
)


def triple(value: Any, name: str, each: _values.Converter = _values.real) -> list[Any]:
    return _values.several(value, name, each, 3, 3)


def box_shape(value: Any, name: str) -> Members:
    if _values.is_several(value):
        return {"shape": triple(value, name, _values.whole)}
    return {"side": _values.whole(value, name)}


def box_centre(value: Any, name: str) -> Members:
    return {"find_centre": True} if is_auto(value) else {"centre": triple(value, name)}


def voxel_size(value: Any, name: str) -> list[float]:
    return triple(value if _values.is_several(value) else [value] * 3, name)


def axis(value: Any, name: str) -> str:
    return value if isinstance(value, str) else ",".join(map(str, triple(value, name)))


def arm(value: Any, name: str) -> str:
    if isinstance(value, str):
        return value
    if not _values.is_several(value) or not all(map(_values.is_several, value)):
        _values.refuse(value, name, "a str, or an axis and an angle for each circle")
    circles = (_values.several(each, name, as_given, 2, 2) for each in value)
    return ",".join(f"{about}:{_values.real(angle, name)}" for about, angle in circles)


TRIPLE = "tuple[float, float, float] | Array"
REGRID = Keywords(
    ["regrid", "run"],
    spellings={
        **FRAME_SPELLINGS,
        "side": Spelling("int | tuple[int, int, int]", box_shape),
        "centre": Spelling(f'{TRIPLE} | Literal["auto"]', box_centre),
        "voxel_size": Spelling(f"float | {TRIPLE}", sets("voxel_size", voxel_size)),
        "axis": Spelling(f"str | {TRIPLE}", sets("axis", axis)),
        "arm": Spelling("str | Sequence[tuple[str, float]]", sets("arm", arm)),
    },
    more=FRAME_KEYWORDS,
    phrases=FRAME_PHRASES,
)
