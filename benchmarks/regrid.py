"""The figures of docs/performance.md. Every timed volume is checked against the object's formula."""

import cmath
import math
import random
import struct
import sys
from collections.abc import Callable, Mapping
from pathlib import Path

from harness import NO_GPU, REPORT, Command, print_header, print_row, run_suites, tasks_of

COUNTS = 10
PARTICLES = ((0.6, (0, 0, 0)), (0.25, (0.031, 0.012, -0.008)), (0.15, (-0.009, 0.021, 0.027)))


def intensity(q: list[int], side: int) -> float:
    amplitude = sum(
        weight * cmath.exp(2j * math.pi * sum(a * b for a, b in zip(q, place, strict=True)))
        for weight, place in PARTICLES
    )
    return 1e4 * COUNTS * abs(amplitude / (1 + (20 * math.hypot(*q) / side) ** 2)) ** 2


def start_of_means(path: str, side: int) -> int:
    size = 4 * side**3
    if path.endswith(".npy"):
        return Path(path).stat().st_size - size
    # HDF5 notes where a plain array starts just before its size. The means are the first.
    with open(path, "rb") as volume:
        header = volume.read(1 << 16)
    return int(struct.unpack_from("<Q", header, header.index(struct.pack("<Q", size)) - 8)[0])


def check_volume(path: str, side: int, degrees: float) -> None:
    """Compares some voxels that the frames swept."""
    draw = random.Random(1)
    errors = []
    start = start_of_means(path, side)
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
    output: str,
    repeats: int,
    variables: Mapping[str, str] | None = None,
    cores: int | None = None,
) -> None:
    line = (
        f"asterism regrid -i o_master.h5 --poni o.poni --angle-step 0.2 --maxi {frames} "
        f"--shape {side} --oversampling-img {oversampling} --oversampling-rot {oversampling} "
        f"--report {REPORT} -o {output}"
    )
    results = []
    for _ in range(repeats):
        # Freeing the last result would count as this run's time.
        Path(output).unlink(missing_ok=True)
        results.append(Command(line, variables, cores).run())
    result = sorted(results, key=lambda one: one.seconds)[(repeats - 1) // 2]
    check_volume(output, side, 0.2 * frames)
    print_row(
        f"{frames} of {side}² at {oversampling}, {oversampling}",
        f"{output}, {Path(output).stat().st_size / 1e9:.1f} GB",
        result.seconds,
        1e3 * sum(task["seconds"] for task in tasks_of(REPORT, "regrid_scatter")) / frames,
        float(sum(task["seconds"] for task in tasks_of(REPORT, "regrid_write"))),
        result.peak_bytes / 1e9,
    )
    Path(output).unlink()


def simulate(side: int, frames: int) -> None:
    print_header("frames", "output", "seconds", "kernel, ms a frame", "writing, s", "resident GB")
    Command(
        f"asterism simulate frames --sample object --shape {side},{side} --count {frames} "
        f"--counts {COUNTS} --angle-step 0.2 -o o_master.h5"
    ).run()


def on_gpu(repeats: int) -> None:
    """The whole machine, into 1024³."""
    simulate(1024, 1800)
    measure(1024, 1800, 8, "volume.cxi", repeats)
    measure(1024, 1800, 8, "volume.npy", repeats)
    measure(1024, 1800, 4, "volume.npy", 1)
    measure(1024, 1800, 1, "volume.npy", 1)


def on_one_core(repeats: int) -> None:
    """One core, into 568³."""
    simulate(568, 200)
    measure(568, 200, 7, "volume.cxi", min(repeats, 1), NO_GPU, 1)


SUITES: dict[str, Callable[[int], None]] = {"gpu": on_gpu, "core": on_one_core}

if __name__ == "__main__":
    run_suites(SUITES, __doc__)
