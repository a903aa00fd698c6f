"""The operations for images that arrive in batches."""

from __future__ import annotations

import threading
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np

from . import _arrays, _particles, _values
from ._calls import join_curves, make_curves, prepare, prepare_fourier
from ._cryo_spellings import FOURIER
from ._errors import InputError
from ._results import Curves, Map, Slices, Volume, make_map, make_slices, make_volume
from ._runtime import PROCESS
from ._spellings import BACKPROJECT, INTEGRATE, REGRID
from .lib import _core

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

    from . import _options
    from ._keywords import Members
    from ._listener import Listener
    from ._types import Array, Name, Values

Result = TypeVar("Result")


class Stream(ABC, Generic[Result]):
    """A stream of the library. It starts with the first batch, whose shape and type all share.

    As a context manager, it finishes at the end of its block, unless an exception ends that.
    """

    _native_type: type[_core._Stream]

    def __init__(self, members: Members, listener: Listener) -> None:
        self._members = members
        self._listener = listener
        self._native: _core._Stream | None = None
        self._lock = threading.RLock()
        self._has_ended = False
        self.result: Result | None = None
        PROCESS.streams.add(self)

    @property
    def is_running(self) -> bool:
        """From its first batch until it is finished or closed."""
        return self._native is not None

    def _add(self, images: Any, detail: object) -> dict[str, Any]:
        with self._lock, self._listener.call() as call:
            if self._has_ended:
                raise InputError("the stream has finished, and takes no more batches")
            if self._native is None:
                self._listener.kind = _arrays.ArrayKind.of(images)
                first = _arrays.readable(images, "images")
                self._native = self._native_type(call.runtime, self._members, self._listener, first)
            return self._native.add(_arrays.readable(images, "images"), detail)

    @abstractmethod
    def _result_from(self, fields: dict[str, Any]) -> Result: ...

    def finish(self) -> Result:
        """Writes the outputs, and returns the result, which is then also in `result`."""
        with self._lock, self._listener.call():
            if self._native is None:
                raise InputError("the stream has no images, or has ended")
            self.result = result = self._result_from(self._native.finish())
            self.close()
            return result

    def close(self) -> None:
        """Frees the stream's memory. If it has not finished, nothing is written."""
        with self._lock:
            self._native = None
            self._has_ended = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *details: object) -> None:
        try:
            if error is None and not self._has_ended:
                self.finish()
        finally:
            self.close()


def per_frame(values: Any, frames: Any, keyword: str) -> Any:
    numbers = np.ravel(_arrays.numbers(values))
    if len(numbers) != (count := _arrays.count_images(frames)):
        raise InputError(
            f"`{keyword}` has {len(numbers)} values; expected one for each of {count} frames"
        )
    return numbers


class FourierStream(Stream[Map]):
    """Inserts particle images as they arrive. It takes the keywords of `reconstruct_fourier`."""

    _native_type = _core.FourierStream

    def __init__(self, **options: Unpack[_options.Fourier]) -> None:
        if options.get("particles") is not None:
            raise InputError("a stream takes its `particles` from add()")
        super().__init__(*prepare_fourier(FOURIER, options))

    def add(self, images: Array, particles: Any) -> None:
        """`particles` has columns such as rot, tilt and psi, with a number for each image."""
        columns = _particles.columns_of(particles, _arrays.count_images(images), self._members)
        for part, batch in _arrays.batches_of(images):
            self._add(batch, {name: column[part] for name, column in columns.items()})

    def _result_from(self, fields: dict[str, Any]) -> Map:
        return make_map(fields, self._listener.arrays)


class BackprojectStream(Stream[Slices]):
    """Backprojects `count` views as they arrive. It takes the keywords of `backproject`.

    It needs `center`, and cannot remove rings.
    """

    _native_type = _core.BackprojectStream

    def __init__(self, count: int, **options: Unpack[_options.Backproject]) -> None:
        super().__init__(*prepare(BACKPROJECT, options))
        self._members["count"] = _values.whole(count, "count")
        self._next = 0

    def add(self, views: Array, first: int | None = None) -> None:
        """Consecutive views, from the number `first` on, or else after those of the last batch."""
        with self._lock:
            start = self._next if first is None else _values.whole(first, "first")
            for part, batch in _arrays.batches_of(views):
                self._add(batch, start + part.start)
            self._next = start + _arrays.count_images(views)

    def _result_from(self, fields: dict[str, Any]) -> Slices:
        return make_slices(fields, self._listener.arrays)


class RegridStream(Stream[Volume]):
    """Regrids frames as they arrive. It takes the keywords of `regrid`, and needs `angle_step`."""

    _native_type = _core.RegridStream

    def __init__(self, **options: Unpack[_options.Regrid]) -> None:
        super().__init__(*prepare(REGRID, options, "counts_into"))

    def add(self, frames: Array, angles: Array, monitor: Array | None = None) -> None:
        """With the angle of each frame, in degrees. `monitor` has a divisor for each frame."""
        degrees = per_frame(angles, frames, "angles").tolist()
        divisors = [] if monitor is None else per_frame(monitor, frames, "monitor").tolist()
        for part, batch in _arrays.batches_of(frames):
            self._add(batch, [degrees[part], divisors[part]])

    def _result_from(self, fields: dict[str, Any]) -> Volume:
        return make_volume(fields, self._listener.arrays)


class Integrator(Stream[None]):
    """Integrates frame after frame with one table. It takes the keywords of `integrate`.

    The first call makes the table, and so does one with frames of another element type. If `shape`
    is given, frames of other rows and columns are refused.
    """

    _native_type = _core.IntegrateStream

    def __init__(
        self,
        poni: Name | Values | None = None,
        *,
        shape: tuple[int, int] | None = None,
        **options: Unpack[_options.Integrator],
    ) -> None:
        for name in ("out", "output", "monitor", "frames"):
            if options.get(name) is not None:
                raise InputError(
                    f"an Integrator has no `{name}`; each call takes its frames, `monitor` and "
                    "`out`, and returns the curves"
                )
        super().__init__(*prepare(INTEGRATE, {"poni": poni, **options}, "errors_into"))
        self._shape = shape and tuple(_values.several(shape, "shape", _values.whole, 2, 2))
        self._dtype: object = None

    def add(
        self, frames: Any, monitor: Array | None = None, *, variance: Any = None, out: Any = None
    ) -> Curves:
        """Returns the curves of one frame or of a stack. `monitor` has a divisor for each frame.

        `variance` has the pixels' variances: an image for each frame, or one for all.
        """
        if not hasattr(frames, "dtype"):
            frames = np.asarray(frames)
        if len(frames.shape) < 2 or tuple(frames.shape[-2:]) != (self._shape or frames.shape[-2:]):
            raise InputError(
                f"the frames have the shape {tuple(frames.shape)}; "
                f"expected images of {self._shape or 'rows and columns'}"
            )
        divisors = [] if monitor is None else per_frame(monitor, frames, "monitor").tolist()
        if _arrays.is_lazy(frames) and len(frames.shape) == 3 and not self._members.get("sum"):
            has_own = np.ndim(variance) == 3 and len(variance) > 1
            return join_curves(
                [
                    self.add(
                        batch,
                        divisors[part] or None,
                        variance=variance[part] if has_own else variance,
                        out=None if out is None else out[part],
                    )
                    for part, batch in _arrays.batches_of(frames)
                ],
                out,
            )
        with self._lock:
            if frames.dtype != self._dtype:
                self._native = None
            self._dtype = None
            self._listener.kind = _arrays.ArrayKind.of(frames)
            self._listener.out = out
            given = None if variance is None else _arrays.readable(variance, "variance")
            fields = self._add(frames, (divisors, given))
            # After an error, which may have ended the stream, the next call starts another.
            self._dtype, self._shape = frames.dtype, tuple(frames.shape[-2:])
            return make_curves(fields, self._listener, self._members, frames)

    def _result_from(self, fields: dict[str, Any]) -> None:
        return None

    def finish(self) -> None:
        """Writes the report and the preview, if they were asked for, and frees the table."""
        return self.close() if self._native is None else super().finish()

    __call__ = add
