"""The manual's figures of speed for masks, post-processing, projection and tilt series."""

import math
import re
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from fourier import measure, particles
from harness import (
    NO_GPU,
    REPORT,
    Command,
    median_of,
    print_header,
    print_row,
    require,
    require_gpu,
    require_modules,
    run_suites,
)

CALLS = f"{sys.executable} {Path(__file__).resolve().with_name('map_calls.py')}"


def check_agreement(ours: str, theirs: str, least: float) -> None:
    summary = Command(f"asterism fsc {ours} {theirs} --quiet").run().output
    correlation = float(re.findall(r"correlation: (\S+)", summary)[0])
    if correlation < least:
        sys.exit(f"{ours} correlates only {correlation} with {theirs}")


def print_against_relion(job: str, ours: str, theirs: str, flags: str, repeats: int) -> None:
    """In turns, so that a busy machine slows both alike."""
    commands = [
        Command(f"asterism {ours} {flags.format('ours')}", NO_GPU, cores=2),
        Command(f"{theirs} {flags.format('./theirs')}", cores=2),
    ]
    rounds = [[command.run() for command in commands] for _ in range(repeats)]
    own, other = (median_of(results).seconds for results in zip(*rounds, strict=True))
    print_row(job, own, other, other / own)


def last_image_of(stack: str, box: int) -> list[float]:
    with Path(stack).open("rb") as file:
        file.seek(-4 * box * box, 2)
        return list(memoryview(file.read()).cast("f"))


def against_relion(repeats: int) -> None:
    """Two cores, with the same flags for both programs."""
    require(shutil.which("relion_postprocess"), "RELION")
    print_header("job", "seconds", "RELION's", "times RELION")
    with particles(1000, 256):
        Command("reconstruct_fourier -i data.star --half-maps -o map.mrc").run()
        shape = "--lowpass 15 --ini_threshold 0.1 --extend_inimask 3 --width_soft_edge 6"
        flags = f"--i data_truth.mrc --o {{}}_mask.mrc {shape} --j 2"
        print_against_relion("a mask at box 256", "mask", "relion_mask_create", flags, repeats)
        check_agreement("ours_mask.mrc", "theirs_mask.mrc", 0.9999)
        flags = "--i map_half1.mrc --mask theirs_mask.mrc --angpix 2 --auto_bfac --o {}"
        job = "post-processing at box 256, with that mask"
        print_against_relion(job, "postprocess", "relion_postprocess", flags, repeats)
        check_agreement("ours.mrc", "theirs.mrc", 0.999)
    with particles(8000, 128):
        flags = "--i data_truth.mrc --ang data.star --ctf --o {}_images"
        job = "8,000 projections of 128² with a CTF"
        print_against_relion(job, "project", "relion_project", flags, repeats)
        ours, theirs = (last_image_of(f"{name}_images.mrcs", 128) for name in ("ours", "theirs"))
        if math.dist(ours, theirs) > 1e-3 * math.hypot(*theirs):
            sys.exit("the projections differ from RELION's")


def projections(_: int) -> None:
    """100,000 images of 256² with a CTF, from GPU tensor to GPU tensor."""
    require_gpu()
    require_modules("asterism", "torch")
    print_header("call", "seconds")
    for line in Command(f"{CALLS} project").run().output.splitlines():
        print_row(*line.split(": "))


def tilt_series(repeats: int) -> None:
    """The whole machine: half maps from 20,000 stacks of 41 tilts of 96²."""
    require_gpu()
    require_modules("asterism", "torch")
    print_header("flags", "seconds", "resident GB")
    Command(f"{CALLS} tilts").run()
    for flags in ("", "--interpolation trilinear"):
        line = f"reconstruct_fourier -i set.star --half-maps -o map.mrc --report {REPORT} {flags}"
        result = measure(Command(line), repeats, 0.99)
        print_row(flags or "default", result.seconds, result.peak_bytes / 1e9)


SUITES: dict[str, Callable[[int], None]] = {
    "relion": against_relion,
    "projections": projections,
    "tilt-series": tilt_series,
}


if __name__ == "__main__":
    run_suites(SUITES, __doc__)
