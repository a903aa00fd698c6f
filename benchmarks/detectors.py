"""A detector with a spline beside a flat one. Every timed curve is checked against the true one."""

import random
from collections.abc import Callable, Mapping
from pathlib import Path

from harness import NO_GPU, Command, print_header, print_row, require_gpu, run_suites
from integrate import FULL, time_frames

SIDE = 2048
PLACE = (
    "Distance: 0.1\nPoni1: 0.055\nPoni2: 0.05\nRot1: 0.01\nRot2: 0.02\nRot3: 0\nWavelength: 9e-11\n"
)
DETECTORS = {
    "flat": "PixelSize1: 5e-5\nPixelSize2: 5e-5\n",
    "spline": "SplineFile: taper.spline\n",
}


def write_spline() -> None:
    """It moves pixels by up to 30, as the taper of a FReLoN does."""
    knots = [0] * 3 + [SIDE * i / 4 for i in range(5)] + [SIDE] * 3
    shifts = random.Random(1)
    sections: dict[str, list[float]] = {
        "VALID REGION": [0, 0, SIDE, SIDE],
        "GRID SPACING, X-PIXEL SIZE, Y-PIXEL SIZE": [2500, 50, 50],
    }
    for axis in "XY":
        coefficients = [shifts.uniform(-30, 30) for _ in range((len(knots) - 4) ** 2)]
        sections[f"{axis}-DISTORTION"] = [len(knots), len(knots), *knots, *knots, *coefficients]
    lines = (f"{heading}\n{' '.join(map(str, values))}\n" for heading, values in sections.items())
    Path("taper.spline").write_text("\n".join(lines))


def compare(
    count: int, times: int, repeats: int, variables: Mapping[str, str] | None, cores: int | None
) -> None:
    """The rate is that of the frames beyond the first `count`, so the table is not part of it."""
    write_spline()
    print_header("detector", "flags", "one frame, s", "frames/s", "of the flat one's")
    flat_rates: dict[str, float] = {}
    for name, detector in DETECTORS.items():
        Path("p.poni").write_text(detector + PLACE)
        shape = f"--shape {SIDE},{SIDE}"
        Command(
            f"asterism simulate frames --poni p.poni {shape} --count {count} --overwrite "
            "-o p_master.h5"
        ).run()
        for flags in (FULL, "--split bbox", f"{FULL} --npt-azim 36"):
            few, many = (
                time_frames("p_master.h5 " * n, f"{flags} --overwrite", repeats, variables, cores)
                for n in (1, times)
            )
            rate = count * (times - 1) / (many.seconds - few.seconds)
            line = f"asterism integrate -i p_master.h5 --poni p.poni {flags} --frames 0"
            one = Command(f"{line} --overwrite -o one.h5", variables, cores).typical(repeats)
            share = rate / flat_rates.setdefault(flags, rate)
            print_row(name, flags, one.seconds, round(rate), f"{share:.0%}")


def on_gpu(repeats: int) -> None:
    """The whole machine, on 2000 frames of 2048² named up to ten times over."""
    require_gpu()
    compare(2000, 10, repeats, None, None)


def on_two_cores(repeats: int) -> None:
    """Two cores, on 100 frames of 2048² named up to eight times over."""
    compare(100, 8, repeats, NO_GPU, 2)


SUITES: dict[str, Callable[[int], None]] = {"gpu": on_gpu, "cpu": on_two_cores}

if __name__ == "__main__":
    run_suites(SUITES, __doc__)
