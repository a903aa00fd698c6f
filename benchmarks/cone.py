"""The manual's figures of speed for cone beams. Every timed result is checked."""

import sys
from collections.abc import Callable
from pathlib import Path

from harness import (
    NO_GPU,
    REPORT,
    Command,
    print_header,
    print_row,
    require_gpu,
    require_modules,
    run_suites,
    tasks_of,
)
from scans import FOLDERS, simulate, time_slices

CALLS = f"{sys.executable} {Path(__file__).resolve().with_name('cone_calls.py')}"


def beam_of(side: int) -> str:
    """A cone of 19 degrees."""
    return f"--geometry cone --source-origin {3 * side} --origin-detector 0"


def rate_of(codelet: str) -> float:
    """Billions of updates in a second of its tasks."""
    tasks = tasks_of(REPORT, codelet)
    return float(
        1e-9 * sum(task["work"] for task in tasks) / sum(task["seconds"] for task in tasks)
    )


def against_astra(_: int) -> None:
    """From GPU tensor to GPU tensor, in milliseconds."""
    require_gpu()
    require_modules("asterism", "astra", "torch")
    print_header("job", "Asterism", "ASTRA", "times ASTRA")
    for job, name in (
        ("fdk", "FDK, 1024³ from 1440 views"),
        ("forward", "forward projection of the same"),
        ("sirt", "a SIRT iteration, cone, 512³ from 720 views"),
        ("sirt-slices", "a SIRT iteration, parallel, for a slice of 512² from 720 views"),
    ):
        ours, theirs = (
            1e3 * float(Command(f"{CALLS} {job} {program}").run().output.split()[-1])
            for program in ("asterism", "astra")
        )
        print_row(name, ours, theirs, theirs / ours)


def from_files(repeats: int) -> None:
    """FDK from TIFF files of counts to TIFF files, with the centre found."""
    require_gpu()
    print_header("job", "seconds", "resident GB", "the kernel's GUPS")
    simulate("scan/", 1024, 1024, 1440, beam_of(1024))
    line = f"asterism backproject {FOLDERS} {beam_of(1024)} --report {REPORT}"
    result = time_slices(line, (1024, 1024), 1 / 1024, repeats)
    print_row(
        "1024³ from 1440 views",
        result.seconds,
        result.peak_bytes / 1e9,
        rate_of("backproject_cone"),
    )


def on_cores(repeats: int) -> None:
    """Two cores, 256³. The rates are billions of updates a second."""
    print_header("job", "seconds", "resident GB", "the kernels' rates")
    for views in (360, 2880, 11520):
        simulate("scan/", 256, 256, views, beam_of(256))
        line = f"asterism backproject {FOLDERS} {beam_of(256)} --report {REPORT}"
        result = time_slices(line, (256, 256), 1 / 256, repeats if views < 1000 else 1, NO_GPU, 2)
        print_row(
            f"FDK, {views} views",
            result.seconds,
            result.peak_bytes / 1e9,
            rate_of("backproject_cone"),
        )
    simulate("scan/", 256, 256, 120, beam_of(256))
    line = f"asterism solve {FOLDERS} {beam_of(256)} --algorithm cgls --report {REPORT}"
    result = time_slices(line, (256, 256), 1 / 256, 1, NO_GPU, 2)
    rates = f"{rate_of('forward'):.2f} forward, {rate_of('adjoint'):.2f} adjoint"
    print_row("CGLS, 120 views", result.seconds, result.peak_bytes / 1e9, rates)


SUITES: dict[str, Callable[[int], None]] = {
    "astra": against_astra,
    "files": from_files,
    "cores": on_cores,
}

if __name__ == "__main__":
    run_suites(SUITES, __doc__)
