"""The types by which arguments are annotated."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol, TypeAlias

from numpy.typing import ArrayLike


class Tensor(Protocol):
    """An array that supports DLPack, as those of PyTorch and CuPy do."""

    def __dlpack_device__(self) -> tuple[int, int]: ...


Array: TypeAlias = ArrayLike | Tensor
Name: TypeAlias = str | os.PathLike[str]
Names: TypeAlias = Name | Sequence[Name]
Source: TypeAlias = Name | Array
Sources: TypeAlias = Source | Sequence[Source]
Range: TypeAlias = tuple[float, float] | tuple[float, float, float] | range | slice
Span: TypeAlias = int | tuple[int, int] | range | slice
Values: TypeAlias = Mapping[str, Any]
# It is given what is done, the total, and their unit.
Progress: TypeAlias = Callable[[int, int, str], object]
