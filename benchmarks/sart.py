"""The manual's figures of speed. Every timed volume is checked against the phantom."""

from collections.abc import Callable

from harness import (
    GPU_ONLY,
    NO_GPU,
    REPORT,
    print_header,
    print_row,
    require_gpu,
    run_suites,
    tasks_of,
)
from scans import FOLDERS, simulate, time_astra, time_slices


def milliseconds(codelet: str, count: int) -> float:
    return float(1e3 * sum(task["seconds"] for task in tasks_of(REPORT, codelet)) / count)


def measure(name: str, flags: str, shape: tuple[int, int], sweeps: int, repeats: int) -> None:
    """Prints what a further sweep adds to the whole process, and what its tasks take."""
    line = f"asterism sart {FOLDERS} {flags} --size {shape[0]} --report {REPORT} --sweeps"
    first = time_slices(f"{line} 1", shape, 1 / shape[0], repeats, GPU_ONLY).seconds
    many = time_slices(f"{line} {sweeps}", shape, 1 / shape[0], repeats, GPU_ONLY).seconds
    print_row(
        name,
        first,
        1e3 * (many - first) / ((sweeps - 1) * shape[1]),
        milliseconds("sart_update", sweeps * shape[1]),
        milliseconds("sart_residual", sweeps * shape[1]),
    )


def on_gpu(repeats: int) -> None:
    """On the GPU, even if the cores would be sooner. Times are for one slice and one sweep."""
    require_gpu()
    print_header("job", "one sweep, s", "a further one, ms", "update, ms", "residual, ms")
    for side, views, sweeps in ((512, 720, 101), (2048, 1800, 21)):
        simulate("scan/", side, 1, views)
        name = f"{side}², {views} views"
        measure(name, f"--center {side / 2}", (side, 1), sweeps, repeats)
        # The phantom's middle is much the same to a fan.
        simulate("scan/", side, 1, views, "--overall-angle 360")
        fan = f"--source-origin {4 * side} --origin-detector {side} --detector-width 1.25"
        measure(f"{name}, fan", f"--geometry fanflat {fan}", (side, 1), sweeps, repeats)
    simulate("scan/", 512, 256, 720)
    measure("256 of 512², 720 views", "--center 256", (512, 256), 6, repeats)


def compare(slices: int, has_gpu: bool, repeats: int) -> None:
    print_header("program", "seconds", "resident GB")
    simulate("scan.h5", 512, slices, 720)
    variables, cores = (None, None) if has_gpu else (NO_GPU, 2)
    shape = (512, slices)
    ours = time_slices("asterism sart -i scan.h5", shape, 1 / 512, repeats, variables, cores)
    print_row("Asterism", ours.seconds, ours.peak_bytes / 1e9)
    astra = time_astra("SART_CUDA" if has_gpu else "SART", shape, cores)
    print_row("ASTRA", astra.seconds, astra.peak_bytes / 1e9)
    print(f"\ntimes ASTRA: {astra.seconds / ours.seconds:.1f}")


def against_astra(repeats: int) -> None:
    """Two cores, 128 slices of 512², 720 views."""
    compare(128, False, repeats)


def against_astra_on_gpu(repeats: int) -> None:
    """The whole machine, 256 slices of 512², 720 views."""
    require_gpu()
    compare(256, True, repeats)


SUITES: dict[str, Callable[[int], None]] = {
    "gpu": on_gpu,
    "astra": against_astra,
    "astra-gpu": against_astra_on_gpu,
}

if __name__ == "__main__":
    run_suites(SUITES, __doc__)
