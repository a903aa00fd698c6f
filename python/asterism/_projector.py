"""The forward projection and its adjoint, as an operator that is planned once."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _arrays, _autograd, _values
from ._errors import InputError
from ._listener import Listener
from ._runtime import PROCESS
from ._spellings import PROJECTOR
from .lib import _core

if TYPE_CHECKING:
    from collections.abc import Sequence

    from typing_extensions import Self, Unpack

    from . import _options
    from ._types import Array


class Projector:
    """The matrix A that takes a volume to its line integrals: `A(x)`, and `A.T(y)` back.

    Both take NumPy arrays or tensors, and return the same kind on the same device. PyTorch's
    gradients pass through them.

    Attributes
    ----------
    volume_shape, projection_shape
        Those of x as (z, y, x), and of y as (view, row, column).
    """

    @PROJECTOR.document
    def __init__(self, volume_shape: Sequence[int], **options: Unpack[_options.Projector]) -> None:
        """The middle of the volume lies at the origin.

        Parameters
        ----------
        volume_shape : tuple[int, int, int]
            The number of voxels along z, y and x.
        """
        self.volume_shape = tuple(
            _values.several(volume_shape, "volume_shape", _values.whole, 3, 3)
        )
        self._listener = Listener(PROJECTOR.phrases, False)
        self._lock = threading.RLock()
        members = PROJECTOR.members_for(options)
        with self._listener.call() as call:
            native = _core.Projector(call.runtime, members, self._listener, self.volume_shape[::-1])
        self._native: _core.Projector | None = native
        self.projection_shape = tuple(native.shape())
        PROCESS.streams.add(self)

    def __call__(self, volume: Array, out: Any = None) -> Any:
        """A x. Further axes before those of a volume make a batch. `out` takes the result."""
        return self._multiply(volume, out, False)

    def T(self, projections: Array, out: Any = None) -> Any:  # noqa: N802  (as in NumPy)
        """The exact transpose of A, times y."""
        return self._multiply(projections, out, True)

    def _multiply(self, values: Any, out: Any, is_transposed: bool) -> Any:
        if out is None and _arrays.is_instance(values, "torch", "Tensor"):
            return _autograd.linear_function().apply(values, self._apply, is_transposed)
        return self._apply(
            values if _arrays.is_tensor(values) else np.asanyarray(values), is_transposed, out
        )

    def _apply(self, values: Any, is_transposed: bool, out: Any = None) -> Any:
        shapes = (self.volume_shape, self.projection_shape)
        name = "projections" if is_transposed else "volume"
        batch = tuple(values.shape[:-3])
        shape = (*batch, *shapes[not is_transposed])
        if out is None:
            out = _arrays.ArrayKind.of(values).empty(shape, "float32")
        elif batch and tuple(out.shape) != shape:
            raise InputError(f"`out` has the shape {tuple(out.shape)}; expected {shape}")
        with self._lock, self._listener.call():
            if self._native is None:
                raise InputError("the projector is closed")
            for index in np.ndindex(batch):
                given, result = (values[index], out[index]) if batch else (values, out)
                self._native.apply(
                    _arrays.readable(given, name), _arrays.writable(result), is_transposed
                )
        return out

    @property
    def is_running(self) -> bool:
        """Until it is closed."""
        return self._native is not None

    def close(self) -> None:
        """Frees its memory, and lets another `Runtime` be made."""
        with self._lock:
            self._native = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Projector({self.volume_shape} -> {self.projection_shape})"
