"""The progress bar of long work."""

import sys
import time
from typing import Any

QUIET_SECONDS = 1.0


def has_audience() -> bool:
    is_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    return is_notebook or (sys.stderr is not None and sys.stderr.isatty())


class ProgressBar:
    """A bar on standard error. It appears after a second, and is erased at the end."""

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._bar: Any = None

    def __call__(self, done: int, total: int, unit: str) -> None:
        if self._bar is None and time.monotonic() - self._start > QUIET_SECONDS:
            from tqdm import tqdm

            self._bar = tqdm(total=total, initial=done, unit=f" {unit}", leave=False)
        if self._bar is not None:
            self._bar.update(done - self._bar.n)

    def erase(self) -> None:
        """The next progress draws it again."""
        if self._bar is not None:
            self._bar.close()
        self._bar = None
