"""Python's side of a call: where its messages and its results go."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from . import _arrays
from ._errors import InputError, RunError
from ._progress import ProgressBar, has_audience
from ._runtime import PROCESS, Call
from ._types import Progress
from .lib import _core

LOGGER = logging.getLogger("asterism")
# By the library's LogLevel.
LEVELS = (logging.DEBUG, logging.INFO, logging.WARNING)


class Listener:
    """What the compiled module calls back, always on the caller's thread."""

    def __init__(self, phrases: Mapping[str, str], progress: Progress | bool | None) -> None:
        """`phrases` has the keywords for the marks in the library's messages."""
        self._phrases = phrases
        self._bar = ProgressBar()
        shows_bar = has_audience() if progress is None else progress is True
        self.progress = self._bar if shows_bar else progress if callable(progress) else None
        # Patterns in the library's messages, and what they become. Some messages give an option and
        # its input's name, and an array is named after its option.
        self.aliases = {r"(`\w+`) \1": r"\1", r"\bcalibration\.(\w+)": r"the \1 of `poni`"}
        self.kind = _arrays.ArrayKind()
        self.out: Any = None
        # The arrays that hold the results, by the members of their destinations.
        self.arrays: dict[str, Any] = {}

    def _phrase_for(self, mark: str) -> str | None:
        member, _, value = mark.partition(" = ")
        if mark in self._phrases or member not in self._phrases:
            return self._phrases.get(mark)
        return f"`{self._phrases[member].strip('`')}={value.replace('_', '-')!r}`"

    def in_keywords(self, message: str) -> str:
        message = _core.rename_options(message, self._phrase_for)
        for pattern, alias in self.aliases.items():
            message = re.sub(pattern, alias, message)
        return message

    @contextmanager
    def call(self) -> Iterator[Call]:
        try:
            with PROCESS.call() as call:
                yield call
        except (InputError, RunError) as error:
            error.args = (self.in_keywords(str(error)),)
            raise
        finally:
            self._bar.erase()

    def least_level(self) -> int:
        return sum(not LOGGER.isEnabledFor(level) for level in LEVELS)

    def log(self, level: int, message: str) -> None:
        self._bar.erase()
        LOGGER.log(LEVELS[level], "%s", self.in_keywords(message))

    def poll(self) -> None:
        PROCESS.leave_if_exiting()

    def allocate(self, member: str, shape: Sequence[int], dtype: str) -> object:
        if member == "into" and self.out is not None:
            self.arrays[member] = self.out
            return _arrays.writable(self.out)
        self.arrays[member] = self.kind.empty(shape, dtype)
        return _arrays.readable(self.arrays[member], member)
