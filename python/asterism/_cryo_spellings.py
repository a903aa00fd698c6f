"""The keywords of the cryo-EM operations, as far as they do not follow from their tables."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from . import _arrays, _values
from ._errors import InputError
from ._keywords import Keyword, Keywords, Members, Spelling
from ._spellings import CHECKPOINT, OUT, RUN, as_given, is_auto, require_keys, sets, switch


def blob(value: Any, name: str) -> Members:
    parts = {"blob_radius": _values.real, "blob_order": _values.whole, "blob_alpha": _values.real}
    given = _values.several(value, name, as_given, 1, 3)
    return {member: parts[member](each, name) for member, each in zip(parts, given, strict=False)}


def padding(value: Any, name: str) -> Members:
    given = _values.several(value, name, _values.real, 1, 2)
    return dict(zip(("image_padding", "volume_padding"), given, strict=False))


def pad(value: Any, name: str) -> Members:
    return padding((value, value), name)


def wiener_filter(value: Any, name: str) -> Members:
    if _arrays.is_name(value):
        return {"fsc_curve": _values.name(value, name)}
    return {"fsc": _values.several(np.ravel(_arrays.numbers(value)), name, _values.real, 1, 10**9)}


def min_ctf(value: Any, name: str) -> Members:
    return {"min_ctf": _values.real(value, name), "ctf": "divide"}


def optics(value: Any, name: str) -> list[dict[str, Any]]:
    groups = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(group, Mapping) for group in groups):
        _values.refuse(value, name, "a dict, or a list of them")
    for group in groups:
        if group.keys() - {"pixel_size", "magnification"}:
            require_keys(group, name, "kilovolts", "cs_millimetres", "amplitude_contrast")
    return [dict(group) for group in groups]


def ctf(value: Any, name: str) -> Members:
    return {"wants_ctf": _values.switch(value, name)}


def rows(value: Any, name: str) -> object:
    if _arrays.is_name(value):
        return _values.name(value, name)
    is_mask = "bool" in str(getattr(value, "dtype", None) or np.asarray(value).dtype)
    given = np.ravel(_arrays.numbers(value))
    numbers = np.flatnonzero(given) + 1.0 if is_mask else given
    if len(numbers) == 0:
        raise InputError(f"`{name}` selects no row")
    return numbers


def select(value: Any, name: str) -> list[str]:
    if not isinstance(value, Mapping):
        return _values.names(value, name)
    conditions = []
    for column, wanted in value.items():
        is_several = isinstance(wanted, Iterable) and not isinstance(wanted, str)
        values = list(wanted) if is_several else [wanted]
        if not values:
            raise InputError(f"`{name}` has no value for {column}, and so selects no row")
        conditions += [f"{column}={each}" for each in values]
    return conditions


SELECTION = {
    "selection.rows": Spelling(
        "Source | Sequence[int]",
        sets("selection.rows", rows),
        "Only these rows of the table: their numbers from 1, a bool for each row, or a text file",
    ),
    "selection.values": Spelling(
        "Values | Names",
        sets("selection.values", select),
        "Only the rows with these values: a dict of a value, or a list of them, for each column",
    ),
}
OPTICS = Keyword(
    "optics",
    "Values | Sequence[Values]",
    "For columns of particles with a CTF: a dict of kilovolts, cs_millimetres, "
    "amplitude_contrast and more, or one for each optics group",
    sets("optics_groups", optics),
)

FOURIER = Keywords(
    ["reconstruct_fourier", "ewald", "run"],
    spellings={
        **SELECTION,
        "input": Spelling("Source", sets("input", as_given)),
        "blob_radius": Spelling("float | tuple[float, int] | tuple[float, int, float]", blob),
        "image_padding": Spelling("float | tuple[float, float]", padding),
        "divide_by_weights": Spelling(
            "int", sets("divide_by_weights", lambda value, name: _values.whole(value, name) != 0)
        ),
        "fsc_curve": Spelling(
            "Source",
            wiener_filter,
            "A Wiener filter from the FSC of each shell, or from a STAR table of it",
        ),
        "checkpoint.file": CHECKPOINT,
        "min_ctf": Spelling("float", min_ctf),
    },
    more=[
        Keyword(
            "particles",
            "Any",
            "For an array of images: a column of each of rot, tilt, psi and more, or what "
            "starfile.read returns",
            sets("particles", as_given),
        ),
        OPTICS,
        Keyword(
            "ctf",
            "bool",
            "Whether to correct for the CTF and the aberrations [if the input has a CTF]",
            ctf,
        ),
        switch("no_ctf", {"wants_ctf": False}, "Leave them uncorrected"),
        switch(
            "skip_gridding",
            {"interpolation": "trilinear", "peer": "relion"},
            "Trilinear insertion, with RELION's defaults",
        ),
        switch(
            "fast",
            {"interpolation": "nearest"},
            "Nearest-voxel insertion, with the blob applied at the end",
        ),
        Keyword("pad", "float", "Both paddings", pad),
        *RUN,
    ],
    phrases={
        "blob_radius": "the radius of `blob`",
        "blob_order": "the order of `blob`",
        "blob_alpha": "the alpha of `blob`",
        "image_padding = volume_padding": "`pad`",
        "divide_by_weights = false": "`iter=0`",
        "ctf": "`ctf`",
        "ctf = off": "`ctf=False`",
        "ctf = least_squares": "`ctf_mode='least-squares'`",
        "ctf = divide": "`ctf_mode='divide'`",
        "ctf = least_squares or divide": "`ctf=True`",
        "class_number = 1": "`class_=1`",
        "peer = none": "`interpolation='trilinear'` for `skip_gridding`",
        "optics_groups": "`optics`",
        "images": "`input`",
    },
)

WITHOUT_TASKS: dict[str, Spelling | None] = {"report": None, "trace": None}
FSC = Keywords(["fsc", "run"], spellings={**WITHOUT_TASKS, "preview": None}, phrases={})
MASK = Keywords(["mask", "run"], spellings=WITHOUT_TASKS, more=[OUT], phrases={})


def mask(value: Any, name: str) -> Members:
    word = value.lower() if isinstance(value, str) else None
    if isinstance(value, bool) or word in ("auto", "none"):
        return {"automatic_mask": value is True or word == "auto"}
    return {"mask": _values.source(value, name)}


def b_factor(value: Any, name: str) -> Members:
    return {} if is_auto(value) else {"b_factor": _values.real(value, name)}


POSTPROCESS = Keywords(
    ["postprocess", "run"],
    spellings={
        **WITHOUT_TASKS,
        "first": None,
        "second": None,
        "mask": Spelling(
            "Source | bool",
            mask,
            "A map from 0 to 1; True or 'auto' makes one, and False or 'none' takes none [auto]",
        ),
        "b_factor": Spelling('float | Literal["auto"]', b_factor),
    },
    more=[
        *(Keyword(half, "Source", "", sets(half, _values.source)) for half in ("first", "second")),
        OUT,
    ],
    phrases={"first": "`first`", "second": "`second`", "automatic_mask = false": "`mask=False`"},
)

PROJECTION_SPELLINGS = {**SELECTION, "table": Spelling("Any", sets("particles", as_given))}
PROJECTION_KEYWORDS = [
    OPTICS,
    Keyword("ctf", "bool", "Whether to apply the CTF and the aberrations [if there is a CTF]", ctf),
]
PROJECTION_PHRASES = {"ctf": "`ctf`", "ctf = off": "`ctf=False`", "optics_groups": "`optics`"}
PROJECT = Keywords(
    ["project", "run"],
    spellings=PROJECTION_SPELLINGS,
    more=[*PROJECTION_KEYWORDS, *RUN],
    phrases=PROJECTION_PHRASES,
)
OF_IMAGES = ("input", "output", "mask", "ignore_origin", "subtract", "invert", "data_folder")
MAP_PROJECTOR = Keywords(
    ["project"],
    spellings={**PROJECTION_SPELLINGS, **dict.fromkeys(OF_IMAGES)},
    more=PROJECTION_KEYWORDS,
    phrases=PROJECTION_PHRASES,
)
