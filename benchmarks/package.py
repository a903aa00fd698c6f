"""The manual's figures of speed for Python. It needs a Python that has the package."""

import statistics
import sys
from collections.abc import Callable
from pathlib import Path

from harness import (
    NO_GPU,
    Command,
    print_header,
    print_row,
    require_gpu,
    require_modules,
    run_suites,
)

CALLS = f"{sys.executable} {Path(__file__).resolve().with_name('package_calls.py')}"


def seconds_of(line: str, cores: int | None = 2) -> float:
    return float(Command(line, NO_GPU if cores else None, cores).run().output.split()[-1])


def against_cpp(repeats: int) -> None:
    """Two cores: backprojection from an array into an array, in turns with the C++ call."""
    require_modules("asterism")
    print_header("columns, rows, views", "C++, ms", "Python, ms", "ratio")
    for sides, calls in (("16 1 16", 500), ("256 16 360", 30), ("512 64 720", 3)):
        lines = (f"array_call {sides} {calls}", f"{CALLS} arrays {sides} {calls}")
        turns = [[seconds_of(line) for line in lines] for _ in range(repeats)]
        cpp, python = (1e3 * statistics.median(each) for each in zip(*turns, strict=True))
        print_row(sides, cpp, python, f"{python / cpp:.3f}")


def against_pyfai(repeats: int) -> None:
    """Two cores: Eiger 4M arrays, frame by frame, into 1000 bins."""
    require_modules("asterism", "pyFAI", "hdf5plugin")
    Command("asterism simulate frames --count 20 -o p_master.h5").run()
    print_header(
        "splitting", "Integrator, ms", "pyFAI's CSR, ms", "its CSC, ms", "times the faster"
    )
    for split in ("bbox", "full"):
        engines = ("asterism", "csr", "csc")
        turns = [
            [seconds_of(f"{CALLS} frames {e} {split}") for e in engines] for _ in range(repeats)
        ]
        ours, *theirs = (1e3 * statistics.median(each) for each in zip(*turns, strict=True))
        print_row(split, ours, *theirs, min(theirs) / ours)


def on_gpu(repeats: int) -> None:
    """The GPU: 2048² x 128 from 2048 views, from a tensor of PyTorch to another."""
    require_gpu()
    require_modules("asterism", "torch")
    seconds = seconds_of(f"{CALLS} tensors 2048 128 2048 {max(repeats, 5)}", None)
    print_header("seconds", "GUPS")
    print_row(f"{seconds:.3f}", round(2048**3 * 128 / seconds / 1e9))


SUITES: dict[str, Callable[[int], None]] = {
    "calls": against_cpp,
    "pyfai": against_pyfai,
    "gpu": on_gpu,
}

if __name__ == "__main__":
    run_suites(SUITES, __doc__)
