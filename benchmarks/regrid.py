"""The manual's figures of speed. Each .npy file is checked against the object's formula."""

import cmath
import math
import random
import re
import struct
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from harness import (
    NO_GPU,
    REPORT,
    Command,
    Result,
    median_of,
    print_header,
    print_row,
    require_gpu,
    run_suites,
    tasks_of,
)

COUNTS = 10
PARTICLES = ((0.6, (0, 0, 0)), (0.25, (0.031, 0.012, -0.008)), (0.15, (-0.009, 0.021, 0.027)))
# The simulated detector's distance in pixels. At this angle, a step moves q by about one of them.
FOCUS, ARM, ROCKING_STEP = 60000, 30, 0.002
DARK, FLAT, MONITOR = 0.5, 1.25, 0.2

Voxel = tuple[int, ...]


def intensity(q: Sequence[float], side: int) -> float:
    amplitude = sum(
        weight * cmath.exp(2j * math.pi * sum(a * b for a, b in zip(q, place, strict=True)))
        for weight, place in PARTICLES
    )
    envelope = 1 / (1 + (20 * math.hypot(*q) / side) ** 2)
    return float(1e4 * COUNTS * abs(amplitude * envelope) ** 2)


def check_voxels(path: str, shape: Sequence[int], expected: Mapping[Voxel, float]) -> None:
    """Both the shape and each voxel are given along x, y and z."""
    errors = []
    start = Path(path).stat().st_size - 4 * math.prod(shape)
    with open(path, "rb") as volume:
        for (x, y, z), value in expected.items():
            volume.seek(start + 4 * ((z * shape[1] + y) * shape[0] + x))
            (found,) = struct.unpack("<f", volume.read(4))
            errors.append(abs(found - value) / (value + 10))
    if not sum(errors) / len(errors) < 0.15:
        sys.exit(f"{path} is {sum(errors) / len(errors):.2f} from the object's pattern")


def check_volume(path: str, side: int, degrees: float) -> None:
    """Compares some voxels that the frames swept."""
    draw = random.Random(1)
    expected = {}
    for _ in range(300):
        radius = draw.uniform(0.1, 0.25) * side
        angle = math.radians(draw.uniform(0.1, 0.9) * degrees)
        y = draw.randint(-side // 4, side // 4)
        q = [round(radius * math.cos(angle)), y, round(-radius * math.sin(angle))]
        expected[tuple(part + side // 2 for part in q)] = intensity(q, side)
    check_voxels(path, [side] * 3, expected)


def check_rocking_curve(path: str, log: str, side: int, frames: int) -> None:
    """Follows some pixels to their voxels, in the box that the log states."""

    def stated(pattern: str) -> list[float]:
        return [float(part) for part in re.split(" x |,", re.findall(pattern, log)[0])]

    shape = [int(part) for part in reversed(stated(r"(\d+ x \d+ x \d+) voxels"))]
    centre, width = stated(r"is at q = (\S+)"), stated(r"a voxel is (\S+)")[0]
    draw = random.Random(1)
    expected = {}
    for _ in range(300):
        x, y = (draw.uniform(-0.25, 0.25) * side for _ in range(2))
        angle = math.radians(draw.uniform(0.1, 0.9) * frames * ROCKING_STEP)
        # Turns about x are products in the plane of y + iz.
        ray = complex(y, FOCUS) * cmath.exp(-1j * math.radians(ARM))
        shortened = FOCUS / math.hypot(x, y, FOCUS)
        turned = (ray * shortened - 1j * FOCUS) * cmath.exp(1j * angle)
        voxel = tuple(
            round(q - middle / width) + count // 2
            for q, middle, count in zip(
                (x * shortened, turned.real, turned.imag), centre, shape, strict=True
            )
        )
        counts = intensity([x * math.cos(angle), y, -x * math.sin(angle)], side)
        expected[voxel] = (counts - DARK) / (FLAT * MONITOR)
    check_voxels(path, shape, expected)


def run_afresh(command: Command, output: Path, repeats: int) -> list[Result]:
    results = []
    for _ in range(repeats):
        # Freeing the last result would count as this run's time.
        output.unlink(missing_ok=True)
        results.append(command.run())
    return results


def kernel_milliseconds(frames: int) -> float:
    return float(1e3 * sum(task["seconds"] for task in tasks_of(REPORT, "regrid_scatter")) / frames)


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
        results = run_afresh(Command(f"{line} -o {output}", variables, cores), output, repeats)
        cells += [median_of(results).seconds, output.stat().st_size / 1e9]
    check_volume("volume.npy", side, 0.2 * frames)
    print_row(*cells, kernel_milliseconds(frames), results[0].peak_bytes / 1e9)


def write_frames(side: int, frames: int, step: float) -> None:
    Command(
        f"asterism simulate frames --sample object --shape {side},{side} --count {frames} "
        f"--counts {COUNTS} --angle-step {step} -o o_master.h5"
    ).run()


def simulate(side: int, frames: int) -> None:
    print_header("frames", ".npy, s", "GB", ".cxi, s", "GB", "kernel, ms a frame", "resident GB")
    write_frames(side, frames, 0.2)


def write_even_image(path: str, side: int, value: float) -> None:
    header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': ({side}, {side}), }}"
    start = b"\x93NUMPY\x01\x00" + struct.pack("<H", 118) + f"{header:117}\n".encode()
    Path(path).write_bytes(start + struct.pack("<f", value) * side**2)


def measure_arm(
    side: int,
    frames: int,
    repeats: int,
    variables: Mapping[str, str] | None = None,
    cores: int | None = None,
) -> None:
    """Takes the object's frames for a rocking curve, with a monitor, a dark and a flat."""
    write_frames(side, frames, ROCKING_STEP)
    write_even_image("dark.npy", side, DARK)
    write_even_image("flat.npy", side, FLAT)
    Path("monitor.txt").write_text(f"{MONITOR}\n" * frames)
    command = Command(
        f"asterism regrid -i o_master.h5 --poni o.poni --arm x-:{ARM} --axis x- --angle-step "
        f"{ROCKING_STEP} --dark dark.npy --flat flat.npy --monitor monitor.txt --report {REPORT} "
        "-o volume.npy",
        variables,
        cores,
    )
    output = Path("volume.npy")
    result = median_of(run_afresh(command, output, repeats))
    check_rocking_curve(str(output), result.output, side, frames)
    print_header("frames", ".npy, s", "GB", "kernel, ms a frame", "resident GB")
    sizes = output.stat().st_size / 1e9, kernel_milliseconds(frames), result.peak_bytes / 1e9
    print_row(f"{frames} of {side}² at 7, 7", result.seconds, *sizes)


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


def arm_on_gpu(repeats: int) -> None:
    """The whole machine, with the detector on an arm."""
    require_gpu()
    measure_arm(1024, 400, repeats)


def arm_on_one_core(repeats: int) -> None:
    """One core, with the detector on an arm."""
    measure_arm(516, 100, min(repeats, 1), NO_GPU, 1)


SUITES: dict[str, Callable[[int], None]] = {
    "gpu": on_gpu,
    "core": on_one_core,
    "arm-gpu": arm_on_gpu,
    "arm-core": arm_on_one_core,
}

if __name__ == "__main__":
    run_suites(SUITES, __doc__)
