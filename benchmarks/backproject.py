"""The manual's figures of speed. Every timed volume is checked against the phantom."""

import json
import math
import statistics
from collections.abc import Callable, Mapping
from pathlib import Path

from harness import NO_GPU, REPORT, print_header, print_row, require_gpu, run_suites, tasks_of
from scans import FOLDERS, simulate, time_astra, time_slices

TRACE = Path("trace.json")
KERNELS = ("backproject_tomography", "backproject_laminography", "backproject_general")


def kernel_rate() -> float:
    """GUPS of a GPU or else of a core, in the median task.

    Tasks are timed on the host, so a few also hold the time of a copy that blocked their driver.
    """
    tasks = [task for kernel in KERNELS for task in tasks_of(REPORT, kernel)]
    updates = sum(task["work"] for task in tasks) / sum(task["count"] for task in tasks)
    events = [e for e in json.loads(TRACE.read_text())["traceEvents"] if e["name"] in KERNELS]
    events = [event for event in events if event["cat"] == "cuda"] or events
    microseconds = statistics.median(e["dur"] * e["args"]["team_size"] for e in events)
    return float(updates / microseconds / 1e3)


def measure(
    name: str,
    flags: str,
    shape: tuple[int, int],
    expected: float,
    repeats: int,
    variables: Mapping[str, str] | None = None,
    cores: int | None = None,
) -> float:
    """Prints a row for a volume of (side, slices), and returns the seconds."""
    line = f"asterism backproject {flags} --report {REPORT} --trace {TRACE}"
    result = time_slices(line, shape, expected, repeats, variables, cores)
    print_row(name, result.seconds, kernel_rate(), result.peak_bytes / 1e9)
    return result.seconds


def on_gpu(repeats: int) -> None:
    """The whole machine, from folders of TIFF files to a file for each slice."""
    require_gpu()
    print_header("job", "seconds", "kernel, GUPS", "resident GB")
    simulate("scan/", 1024, 1024, 1024, "--lamino-angle 60")
    tilted = f"{FOLDERS} --lamino-angle 60 --region -128,128"
    expected = math.sin(math.radians(60)) / 1024
    measure("1024² x 256 at 60°, 1024 views", tilted, (1024, 256), expected, repeats)
    simulate("scan/", 2048, 2048, 2048)
    measure("2048³, 2048 views", FOLDERS, (2048, 2048), 1 / 2048, 1)
    gridding = f"asterism backproject {FOLDERS} --method fourier"
    result = time_slices(gridding, (2048, 2048), 1 / 2048, repeats)
    print_row("the same by the Fourier method", result.seconds, "", result.peak_bytes / 1e9)
    zingers = f"{FOLDERS} --remove-zingers"
    measure("the same with zingers removed", zingers, (2048, 2048), 1 / 2048, 1)
    measure("its middle slice", f"{FOLDERS} --z 0.5", (2048, 1), 1 / 2048, repeats)


def corrections(_repeats: int) -> None:
    """The whole machine, 2048² x 512 from 2048 views."""
    require_gpu()
    print_header("flags", "seconds", "kernel, GUPS", "resident GB")
    simulate("scan/", 2048, 512, 2048)
    phase = "--delta-beta 200 --energy 25 --distance 0.05 --pixel-size 1e-6"
    for name, flags, scale in (
        ("none", "", 1),
        ("rings", "--remove-rings", 1),
        ("Paganin", phase, 1e6),
    ):
        measure(name, f"{FOLDERS} {flags}", (2048, 512), scale / 2048, 1)


def against_astra(repeats: int) -> None:
    """Two cores, 128 slices of 512² from 720 views."""
    print_header("program", "seconds", "kernel, GUPS a core", "resident GB")
    simulate("scan.h5", 512, 128, 720)
    ours = measure("tomography", "-i scan.h5", (512, 128), 1 / 512, repeats, NO_GPU, 2)
    astra = time_astra("FBP", (512, 128))
    print_row("ASTRA", astra.seconds, "", astra.peak_bytes / 1e9)
    print(f"\ntimes ASTRA: {astra.seconds / ours:.1f}")


def methods(repeats: int) -> None:
    """Two cores, 32 slices of 2048² from 1800 views."""
    print_header("method", "seconds", "resident GB")
    simulate("scan.h5", 2048, 32, 1800)
    for method in ("direct", "fourier"):
        line = f"asterism backproject -i scan.h5 --center 1024 --method {method}"
        result = time_slices(line, (2048, 32), 1 / 2048, repeats, NO_GPU, 2)
        print_row(method, result.seconds, result.peak_bytes / 1e9)


def laminography(repeats: int) -> None:
    """Two cores, 128 slices of 512² at 60° from 720 views of 512 x 384."""
    print_header("flags", "seconds", "kernel, GUPS a core", "resident GB")
    expected = math.sin(math.radians(60)) / 512
    for roll in ("", "--roll-angle 0.5"):
        simulate("scan.h5", 512, 384, 720, f"--lamino-angle 60 {roll}")
        flags = f"-i scan.h5 --lamino-angle 60 --region -64,64 {roll}"
        measure(roll or "none", flags, (512, 128), expected, repeats, NO_GPU, 2)


SUITES: dict[str, Callable[[int], None]] = {
    "gpu": on_gpu,
    "corrections": corrections,
    "astra": against_astra,
    "methods": methods,
    "laminography": laminography,
}

if __name__ == "__main__":
    run_suites(SUITES, __doc__)
