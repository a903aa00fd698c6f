"""The manual's figures of speed for ten times the images. Each result is checked."""

import itertools
from collections.abc import Callable
from pathlib import Path

from fourier import measure, particles, reconstruction
from harness import NO_GPU, Command, Result, print_header, print_row, run_suites
from integrate import FULL, time_frames
from regrid import COUNTS, check_volume
from scans import simulate, time_slices

CORES = 2


def make_map(count: int, repeats: int) -> Result:
    with particles(count, 128):
        return measure(reconstruction("", NO_GPU, CORES), repeats)


def make_slices(operation: str, views: int, rows: int, repeats: int) -> Result:
    simulate("scan.h5", 512, rows, views)
    line = f"asterism {operation} -i scan.h5"
    return time_slices(line, (512, rows), 1 / 512, repeats, NO_GPU, CORES)


def make_curves(count: int, repeats: int) -> Result:
    Command("asterism simulate frames --count 200 -o p_master.h5").run()
    return time_frames("p_master.h5 " * (count // 200), FULL, repeats, NO_GPU, CORES)


def make_cube(count: int, repeats: int) -> Result:
    step = f"--angle-step {90 / count}"
    Command(
        f"asterism simulate frames --sample object --shape 256,256 --count {count} "
        f"--counts {COUNTS} {step} -o o_master.h5"
    ).run()
    line = f"asterism regrid -i o_master.h5 --poni o.poni {step} --shape 256 -o volume.npy"
    result = Command(line, NO_GPU, CORES).typical(repeats)
    check_volume("volume.npy", 256, 90)
    return result


# Each gets the count and the repeats.
JOBS: dict[str, tuple[int, Callable[[int, int], Result]]] = {
    "map, images of 128²": (8000, make_map),
    "tomography, views for 512² x 128": (720, lambda n, r: make_slices("backproject", n, 128, r)),
    "tomography, slices of 512²": (128, lambda n, r: make_slices("backproject", 720, n, r)),
    "SART, views for 512² x 32": (180, lambda n, r: make_slices("sart", n, 32, r)),
    "SART, slices of 512²": (32, lambda n, r: make_slices("sart", 180, n, r)),
    "integration, Eiger 4M frames": (600, make_curves),
    "regridding, frames of 256²": (180, make_cube),
}


def tenfold(repeats: int) -> None:
    """Two cores, a usual count and ten times that."""
    print_header("job", "count", "seconds", "resident GB", "x 10, s", "resident GB", "time's ratio")
    for name, (count, make) in JOBS.items():
        few, many = make(count, repeats), make(10 * count, 1)
        cells = itertools.chain(*((each.seconds, each.peak_bytes / 1e9) for each in (few, many)))
        print_row(name, count, *cells, many.seconds / few.seconds)
        for path in Path().iterdir():
            path.unlink()


SUITES: dict[str, Callable[[int], None]] = {"tenfold": tenfold}

if __name__ == "__main__":
    run_suites(SUITES, __doc__)
