"""The one runtime that all calls of a process share, from its first use to the process's end."""

import atexit
import os
import threading
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal, Protocol

from . import _cufft, _values
from ._errors import InputError
from ._types import Name
from .lib import _core


class Closable(Protocol):
    @property
    def is_running(self) -> bool: ...

    def close(self) -> None: ...


class Call:
    """Holds the runtime only while it lasts. A traceback keeps its frames, and so their objects."""

    def __init__(self, runtime: _core.Runtime) -> None:
        self.runtime = runtime
        self.thread = threading.get_ident()


class Process:
    """The runtime in use, and the calls and streams that must end before the interpreter does."""

    def __init__(self) -> None:
        self.runtime: _core.Runtime | None = None
        self.streams: weakref.WeakSet[Closable] = weakref.WeakSet()
        self._exiting_thread: int | None = None
        self._forget_calls()
        os.register_at_fork(after_in_child=self._forget_calls)
        atexit.register(self._end)

    def _forget_calls(self) -> None:
        self.changed = threading.Condition()
        self._calls: set[Call] = set()

    def leave_if_exiting(self) -> None:
        """A daemon thread that was still in the library when Python ended would abort it."""
        if self._exiting_thread not in (None, threading.get_ident()):
            raise SystemExit

    @contextmanager
    def call(self) -> Iterator[Call]:
        call = None
        try:
            with self.changed:
                self.leave_if_exiting()
                self.runtime = self.runtime or make_runtime({})
                call = Call(self.runtime)
                self._calls.add(call)
            yield call
        finally:
            with self.changed:
                if call is not None:
                    self._calls.discard(call)
                    del call.runtime
                self.changed.notify_all()

    def replace_runtime(self, members: dict[str, Any]) -> _core.Runtime:
        with self.changed:
            if self._calls or any(stream.is_running for stream in self.streams):
                raise InputError(
                    "a call, a stream or a projector still uses the present workers; end it first"
                )
            self.runtime = make_runtime(members)
            return self.runtime

    def _end(self) -> None:
        with self.changed:
            self._exiting_thread = own = threading.get_ident()
            self.changed.wait_for(lambda: all(call.thread == own for call in self._calls))
        for stream in list(self.streams):
            stream.close()
        self.runtime = None


def make_runtime(members: dict[str, Any]) -> _core.Runtime:
    return _core.Runtime({"cufft_folder": _cufft.find_folder(), **members})


PROCESS = Process()


class Runtime:
    """Chooses the cores and GPUs for all later calls, until it is closed or another is made.

    Without one, the first call starts workers on every core and GPU that the process may use.

    Parameters
    ----------
    cpu_workers : int
        How many cores work. 0 takes all.
    gpus : sequence of int
        CUDA's numbers of the GPUs to use. None takes all, and an empty sequence none.
    device : "cpu" or "cuda"
        Runs every task that can on this kind of device.
    scheduler : str
        One of StarPU's policies.
    memory_limit : int
        The host memory that a call may plan with, in bytes.
    cache_folder : str or path
        Where the calibrated models are kept.
    communicator : mpi4py.MPI.Comm
        The ranks that share every call. It needs a package that was built with MPI.
    """

    def __init__(
        self,
        *,
        cpu_workers: int = 0,
        gpus: Sequence[int] | None = None,
        device: Literal["cpu", "cuda"] | None = None,
        scheduler: str | None = None,
        memory_limit: int | None = None,
        cache_folder: Name | None = None,
        communicator: Any = None,
    ) -> None:
        if device not in (None, "cpu", "cuda"):
            raise InputError(f"`device` is {device!r}; expected 'cpu' or 'cuda'")
        gpus = None if gpus is None else _values.several(gpus, "gpus", _values.whole, 0, 64)
        members = {
            "cpu_workers": cpu_workers,
            "gpus": gpus,
            "use_gpus": gpus is None or len(gpus) > 0,
            "is_cuda": device and device == "cuda",
            "scheduler": scheduler,
            "memory_limit": memory_limit,
            "cache_folder": cache_folder,
            "communicator": None if communicator is None else communicator.py2f(),
        }
        self._own = weakref.ref(PROCESS.replace_runtime(members))

    def close(self) -> None:
        """Stops the workers, once the calls and streams that use them have ended."""
        with PROCESS.changed:
            if PROCESS.runtime is self._own():
                PROCESS.runtime = None

    def __enter__(self) -> "Runtime":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
