"""The callers' arrays on their way to the compiled module, and the arrays for its results."""

import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError
from ._results import Result

# DLPack's number for CUDA's default stream, for which the library waits.
DEFAULT_STREAM = 1
BATCH_BYTES = 64 << 20


def is_instance(value: object, module: str, name: str) -> bool:
    """Imports nothing: whoever has such an object has imported its module."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def is_name(value: object) -> bool:
    return isinstance(value, str | bytes | os.PathLike)


def is_tensor(value: object) -> bool:
    return hasattr(value, "__dlpack__") and not isinstance(value, np.ndarray)


def is_lazy(value: object) -> bool:
    """Whether it reads its elements only when it is sliced, as arrays of h5py and Zarr do."""
    return hasattr(value, "chunks") and hasattr(value, "shape")


def is_on_gpu(tensor: Any) -> bool:
    cuda, cuda_managed = 2, 13
    return tensor.__dlpack_device__()[0] in (cuda, cuda_managed)


def capsule_of(tensor: Any) -> object:
    """The exporter makes the default stream wait for the work on its own."""
    if not is_on_gpu(tensor):
        return tensor.__dlpack__()
    if is_instance(tensor, "torch", "Tensor"):
        with sys.modules["torch"].cuda.device(tensor.device):
            return tensor.__dlpack__(stream=DEFAULT_STREAM)
    return tensor.__dlpack__(stream=DEFAULT_STREAM)


def is_addressable(array: NDArray[Any]) -> bool:
    whole_strides = all(stride % array.itemsize == 0 for stride in array.strides)
    return array.dtype.isnative and array.flags.aligned and whole_strides


def readable(value: Any, name: str) -> object:
    """Copies only lists, lazy arrays, long doubles, and swapped or unaligned bytes."""
    if is_tensor(value):
        if getattr(value, "requires_grad", False):
            raise InputError(
                f"`{name}` requires a gradient, which this call cannot give; detach it"
            )
        return capsule_of(value)
    if is_instance(value, "numpy.ma", "MaskedArray") and value.mask.any():
        raise InputError(f"`{name}` has masked elements; fill them, or give a mask by its keyword")
    array = np.asarray(value)
    if array.dtype.kind not in "biuf":
        hint = "; give its `values`" if isinstance(value, Result) else ""
        raise InputError(
            f"`{name}` is a {type(value).__name__} of {array.dtype}; expected real numbers{hint}"
        )
    if array.itemsize > 8:
        return array.astype(np.float64)
    return array if is_addressable(array) else array.astype(array.dtype.newbyteorder("="))


def writable(value: Any) -> object:
    if is_tensor(value):
        return readable(value, "out")
    if not isinstance(value, np.ndarray):
        raise TypeError(f"`out` is a {type(value).__name__}; expected an array or a tensor")
    if not value.flags.writeable or value.dtype != np.float32 or not is_addressable(value):
        raise InputError("`out` must be a writable and aligned array of float32")
    return value


def numbers(value: Any) -> NDArray[np.float64]:
    """On the host, wherever they were."""
    if is_instance(value, "torch", "Tensor"):
        value = value.detach().cpu()
    elif is_instance(value, "cupy", "ndarray"):
        value = value.get()
    return np.asarray(value, dtype=np.float64)


def count_images(images: Any) -> int:
    return int(np.prod(np.shape(images)[:-2]))


def batches_of(images: Any) -> Iterator[tuple[slice, Any]]:
    """The images' numbers, and the images: all at once, unless they are a lazy stack."""
    if not is_lazy(images) or len(images.shape) != 3:
        yield slice(0, None), images
        return
    count, height, width = images.shape
    step = max(1, BATCH_BYTES // max(1, height * width * images.dtype.itemsize))
    for first in range(0, count, step):
        yield slice(first, first + step), images[first : first + step]


@dataclass(frozen=True)
class ArrayKind:
    """The library and the device of an input, whose results are of the same kind."""

    library: str = "numpy"
    device: Any = None

    @staticmethod
    def of(value: Any) -> "ArrayKind":
        for library, name in (("torch", "Tensor"), ("cupy", "ndarray")):
            if is_instance(value, library, name):
                return ArrayKind(library, value.device)
        return ArrayKind()

    def make(self, function: str, *arguments: object, dtype: str) -> Any:
        module = sys.modules[self.library]
        call, element = getattr(module, function), getattr(module, dtype)
        if self.library != "cupy":
            return call(
                *arguments, dtype=element, **({"device": self.device} if self.device else {})
            )
        with self.device:
            return call(*arguments, dtype=element)

    def empty(self, shape: Sequence[int], dtype: str) -> Any:
        return self.make("empty", tuple(shape), dtype=dtype)

    def adopt(self, values: NDArray[np.float32]) -> Any:
        return self.make("asarray", values, dtype="float32")

    def convert(self, values: NDArray[np.float64]) -> Any:
        return self.make("asarray", values, dtype="float64")
