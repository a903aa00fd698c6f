"""Projections and their adjoints, as operators that are planned once."""

from __future__ import annotations

import copy
import threading
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _arrays, _autograd, _particles, _values
from ._cryo_spellings import MAP_PROJECTOR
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


class Plan:
    """The compiled module's operator, which the parts of a MapProjector share."""

    def __init__(self, native: _core.Projector | _core.MapProjector, listener: Listener) -> None:
        self._native: Any = native
        self._listener = listener
        self._lock = threading.RLock()
        PROCESS.streams.add(self)

    def apply(self, *arguments: object) -> None:
        with self._lock, self._listener.call():
            if self._native is None:
                raise InputError("the projector is closed")
            self._native.apply(*arguments)

    @property
    def is_running(self) -> bool:
        return self._native is not None

    def close(self) -> None:
        with self._lock:
            self._native = None


class LinearOperator:
    """What the projectors have in common."""

    volume_shape: tuple[int, ...]
    projection_shape: tuple[int, ...]
    _plan: Plan
    # What the plan is given after the arrays and the direction.
    _details: tuple[object, ...] = ()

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
        for index in np.ndindex(batch):
            given, result = (values[index], out[index]) if batch else (values, out)
            self._plan.apply(
                _arrays.readable(given, name),
                _arrays.writable(result),
                is_transposed,
                *self._details,
            )
        return out

    @property
    def is_running(self) -> bool:
        """Until it is closed."""
        return self._plan.is_running

    def close(self) -> None:
        """Frees its memory, and lets another `Runtime` be made."""
        self._plan.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.volume_shape} -> {self.projection_shape})"


class Projector(LinearOperator):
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
        listener = Listener(PROJECTOR.phrases, False)
        members = PROJECTOR.members_for(options)
        with listener.call() as call:
            native = _core.Projector(call.runtime, members, listener, self.volume_shape[::-1])
        self.projection_shape = tuple(native.shape())
        self._plan = Plan(native, listener)


class MapProjector(LinearOperator):
    """The matrix A that takes a cryo-EM map to the images of particles: `A(x)`, and `A.T(y)` back.

    Both take NumPy arrays or tensors, and return the same kind on the same device. PyTorch's
    gradients pass through them. `A[index]` is the operator of only some images, as for a minibatch.

    Attributes
    ----------
    volume_shape, projection_shape
        Those of x as (z, y, x), and of y as (image, y, x).
    """

    @MAP_PROJECTOR.document
    def __init__(self, box: int, particles: Any, **options: Unpack[_options.MapProjector]) -> None:
        """
        Parameters
        ----------
        box : int
            The side of the maps.
        particles
            As for `project`.
        """
        side = _values.whole(box, "box")
        listener = Listener(MAP_PROJECTOR.phrases, False)
        members = MAP_PROJECTOR.members_for({"particles": particles, **options})
        with _particles.poses_in(members, listener), listener.call() as call:
            native = _core.MapProjector(call.runtime, members, listener, side)
        self.volume_shape = (side,) * 3
        self.projection_shape = tuple(native.shape())
        self._numbers = np.arange(len(self))
        self._details = ([],)
        self._plan = Plan(native, listener)

    def __len__(self) -> int:
        return self.projection_shape[0]

    def __getitem__(self, index: Any) -> Self:
        """It takes what an array of the images would, and shares this operator's memory."""
        part = copy.copy(self)
        is_tensor = _arrays.is_tensor(index)
        part._numbers = np.ravel(self._numbers[index.tolist() if is_tensor else index])
        if len(part._numbers) == 0:
            raise InputError("the index leaves no image")
        part.projection_shape = (len(part._numbers), *self.projection_shape[1:])
        part._details = (part._numbers.tolist(),)
        return part
