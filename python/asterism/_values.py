"""Gives the value of a keyword the type of its member. Each function also gets the keyword."""

import math
import numbers
import operator
import os
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import numpy as np

from . import _arrays
from ._errors import InputError
from ._hdf5 import is_data_set, name_of

Converter = Callable[[Any, str], Any]


def refuse(
    value: object, keyword: str, expected: str, error: type[Exception] = TypeError
) -> NoReturn:
    is_plain = type(value).__module__ in ("builtins", "numpy") and len(repr(value)) < 60
    text = repr(value) if is_plain else f"of type {type(value).__name__}"
    raise error(f"`{keyword}` is {text}; expected {expected}")


def scalar(value: Any) -> Any:
    return value.item() if getattr(value, "shape", None) == () else value


def switch(value: Any, keyword: str) -> bool:
    value = scalar(value)
    return bool(value) if value in (False, True) else refuse(value, keyword, "True or False")


def whole(value: Any, keyword: str) -> int:
    value = scalar(value)
    is_whole = isinstance(value, numbers.Integral) and not isinstance(value, bool)
    return operator.index(value) if is_whole else refuse(value, keyword, "a whole number")


def real(value: Any, keyword: str) -> float:
    value = scalar(value)
    is_real = isinstance(value, numbers.Real) and not isinstance(value, bool)
    return float(value) if is_real else refuse(value, keyword, "a number")


def name(value: Any, keyword: str) -> str:
    if not _arrays.is_name(value):
        refuse(value, keyword, "a str or a path")
    text = os.fsdecode(value)
    # An empty name would pass for none, and a null would cut it short.
    return text if text and "\0" not in text else refuse(value, keyword, "a name", InputError)


def source(value: Any, keyword: str) -> object:
    if _arrays.is_name(value):
        return name(value, keyword)
    if is_data_set(value, keyword) and (own := name_of(value, keyword)):
        return own
    return _arrays.readable(value, keyword)


def names(value: Any, keyword: str) -> list[str]:
    return [name(each, keyword) for each in (value if is_several(value) else [value])]


def is_several(value: object) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim == 1
    return isinstance(value, Sequence) and not _arrays.is_name(value)


def several(value: Any, keyword: str, each: Converter, least: int, most: int) -> list[Any]:
    values = list(value) if is_several(value) else [value]
    if not least <= len(values) <= most:
        count = f"{least} to {most}" if least < most else least
        refuse(value, keyword, f"{count} numbers", InputError)
    return [each(one, keyword) for one in values]


def ends_of(value: Any, keyword: str, each: Converter, least: int, most: int) -> list[Any]:
    """A list is refused, because NumPy's users would mean its elements by it."""
    if isinstance(value, range | slice):
        value = (value.start or 0, value.stop, *([] if value.step in (None, 1) else [value.step]))
    elif is_several(value) and not isinstance(value, tuple):
        refuse(value, keyword, "a tuple (from, to) or a range")
    return several(value, keyword, each, least, most)


def steps(value: Any, keyword: str, each: Converter = real) -> list[Any]:
    return [*ends_of(value, keyword, each, 2, 3), 1][:3]


def span(value: Any, keyword: str) -> list[int]:
    """One number stands for itself alone."""
    ends = ends_of(value, keyword, whole, 1, 2)
    return [*ends, ends[0] + 1][:2]


def limits(value: Any, keyword: str) -> list[float]:
    ends = several(value, keyword, lambda one, _: one, 2, 2)
    return [
        usual if end is None else real(end, keyword)
        for end, usual in zip(ends, (-math.inf, math.inf), strict=True)
    ]


def word_of(words: Sequence[str]) -> Converter:
    def convert(value: Any, keyword: str) -> str:
        word = value.lower().replace("_", "-") if isinstance(value, str) else None
        for known in words:
            if known.replace("_", "-") == word:
                return known
        refuse(value, keyword, f"one of {', '.join(map(repr, words))}", InputError)

    return convert


# By the annotations that the compiled module gives.
CONVERTERS: dict[str, Converter] = {
    "bool": switch,
    "int": whole,
    "float": real,
    "Name": name,
    "Names": names,
    "Source": source,
    "Range": steps,
    "tuple[int, int]": lambda value, keyword: several(value, keyword, whole, 2, 2),
    "tuple[float, float]": lambda value, keyword: several(value, keyword, real, 2, 2),
}
