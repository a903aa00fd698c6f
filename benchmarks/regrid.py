"""The manual's figures of speed. Each .npy file is checked against the object's formula."""

import cmath
import math
import random
import struct
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

from harness import (
    NO_GPU,
    REPORT,
    Command,
    median_of,
    print_header,
    print_row,
    require_gpu,
    run_suites,
    tasks_of,
)

COUNTS = 10
PARTICLES = ((0.6, (0, 0, 0)), (0.25, (0.031, 0.012, -0.008)), (0.15, (-0.009, 0.021, 0.027)))


def intensity(q: list[int], side: int) -> float:
    amplitude = sum(
        weight * cmath.exp(2j * math.pi * sum(a * b for a, b in zip(q, place, strict=True)))
        for weight, place in PARTICLES
    )
    envelope = 1 / (1 + (20 * math.hypot(*q) / side) ** 2)
    return float(1e4 * COUNTS * abs(amplitude * envelope) ** 2)


def check_volume(path: str, side: int, degrees: float) -> None:
    """Compares some voxels that the frames swept."""
    draw = random.Random(1)
    errors = []
    start = Path(path).stat().st_size - 4 * side**3
    with open(path, "rb") as volume:
        for _ in range(300):
            radius = draw.uniform(0.1, 0.25) * side
            angle = math.radians(draw.uniform(0.1, 0.9) * degrees)
            y = draw.randint(-side // 4, side // 4)
            q = [round(radius * math.cos(angle)), y, round(-radius * math.sin(angle))]
            x, y, z = (part + side // 2 for part in q)
            volume.seek(start + 4 * ((z * side + y) * side + x))
            (found,) = struct.unpack("<f", volume.read(4))
            errors.append(abs(found - intensity(q, side)) / (intensity(q, side) + 10))
    if not sum(errors) / len(errors) < 0.15:
        sys.exit(f"{path} is {sum(errors) / len(errors):.2f} from the object's pattern")


def measure(
    side: int,
    frames: int,
    oversampling: int,
    repeats: int,
    variables: Mapping[str, str] | None = None,
    cores: int | None = None,
) -> None:
    line = (
        f"asterism regrid -i o_master.h5 --poni o.poni --angle-step 0.2 --shape {side} "
        f"--oversampling-img {oversampling} --oversampling-rot {oversampling} --report {REPORT}"
    )
    cells: list[object] = [f"{frames} of {side}² at {oversampling}, {oversampling}"]
    for output in (Path("volume.npy"), Path("volume.cxi")):
        results = []
        for _ in range(repeats):
            # Freeing the last result would count as this run's time.
            output.unlink(missing_ok=True)
            results.append(Command(f"{line} -o {output}", variables, cores).run())
        cells += [median_of(results).seconds, output.stat().st_size / 1e9]
    check_volume("volume.npy", side, 0.2 * frames)
    kernel = 1e3 * sum(task["seconds"] for task in tasks_of(REPORT, "regrid_scatter")) / frames
    print_row(*cells, kernel, results[0].peak_bytes / 1e9)


def simulate(side: int, frames: int) -> None:
    print_header("frames", ".npy, s", "GB", ".cxi, s", "GB", "kernel, ms a frame", "resident GB")
    Command(
        f"asterism simulate frames --sample object --shape {side},{side} --count {frames} "
        f"--counts {COUNTS} --angle-step 0.2 -o o_master.h5"
    ).run()


def on_gpu(repeats: int) -> None:
    """The whole machine, into 1024³."""
    require_gpu()
    simulate(1024, 1800)
    for oversampling in (8, 4):
        measure(1024, 1800, oversampling, repeats if oversampling == 8 else 1)


def on_one_core(repeats: int) -> None:
    """One core, into 568³."""
    simulate(568, 200)
    measure(568, 200, 7, min(repeats, 1), NO_GPU, 1)


SUITES: dict[str, Callable[[int], None]] = {"gpu": on_gpu, "core": on_one_core}

if __name__ == "__main__":
    run_suites(SUITES, __doc__)
