"""What the benchmarks on rotation scans share."""

import math
import shutil
import statistics
import sys
from array import array
from collections.abc import Mapping
from pathlib import Path

from harness import Command, Result, median_of, require_modules

FOLDERS = "-i scan/projections --flats scan/flats --darks scan/darks"


def simulate(name: str, width: int, height: int, views: int, flags: str = "") -> None:
    shutil.rmtree("scan", ignore_errors=True)
    size = f"--width {width} --height {height} --views {views}"
    Command(f"asterism simulate scan -o {name} {size} {flags}").run()


def check_middle(path: Path, slices_from_end: int, side: int, expected: float) -> None:
    """The mean around the axis, in a file that ends with its slices' pixels."""
    pixels = array("f")
    with path.open("rb") as file:
        file.seek(-4 * side * side * slices_from_end, 2)
        pixels.fromfile(file, side * side)
    near = range(side // 2 - side // 32, side // 2 + side // 32)
    mean = statistics.fmean(pixels[y * side + x] for y in near for x in near)
    # In laminography the halos of the other spheres take several per cent.
    if not math.isclose(mean, expected, rel_tol=0.1):
        sys.exit(f"the middle of {path} is {mean}; expected {expected}")


def time_slices(
    line: str,
    shape: tuple[int, int],
    expected: float,
    repeats: int,
    variables: Mapping[str, str] | None = None,
    cores: int | None = None,
) -> Result:
    """The median run that writes a volume of (side, slices) to a file for each slice."""
    results = []
    for _ in range(repeats):
        results.append(Command(f"{line} -o out/", variables, cores).run())
        check_middle(sorted(Path("out").iterdir())[shape[1] // 2], 1, shape[0], expected)
        # Replacing slices would charge the next run for freeing these.
        shutil.rmtree("out")
    return median_of(results)


def time_astra(method: str, shape: tuple[int, int], cores: int | None = 2) -> Result:
    """From scan.h5."""
    require_modules("astra", "h5py")
    script = Path(__file__).resolve().with_name("astra_slices.py")
    result = Command(f"{sys.executable} {script} {method} scan.h5 astra.raw", cores=cores).run()
    check_middle(Path("astra.raw"), shape[1] // 2, shape[0], 1 / shape[0])
    return result
