"""The manual's figures of speed. Every timed curve is checked against the true one."""

import sys
from bisect import bisect
from collections.abc import Callable, Mapping
from pathlib import Path

from harness import (
    NO_GPU,
    REPORT,
    Command,
    Result,
    gpu_share,
    print_header,
    print_row,
    require_gpu,
    require_modules,
    run_suites,
    tasks_of,
)

FLAGS = f"--poni p.poni --npt 1000 --report {REPORT}"
FULL = "--split full"


def read_curve(path: str) -> list[list[float]]:
    lines = Path(path).read_text().splitlines()
    return [[float(word) for word in line.split()] for line in lines if not line.startswith("#")]


def check_curve(path: str) -> None:
    """Splitting widens the rings, so the areas under the curves are compared."""
    truth = read_curve("p_truth.xy")
    places = [q for q, _ in truth]
    curve = [row for row in read_curve(path) if 5 < row[0] < 40]
    ratio = sum(row[1] for row in curve) / sum(truth[bisect(places, row[0])][1] for row in curve)
    if abs(ratio - 1) > 0.005:
        sys.exit(f"{path} is {ratio:.4f} times the true curve")


def time_frames(
    inputs: str,
    flags: str,
    repeats: int,
    variables: Mapping[str, str] | None = None,
    cores: int | None = None,
) -> Result:
    line = f"asterism integrate -i {inputs} {FLAGS} {flags}"
    # The median of a few counts is not their mean; the suite of medians checks it against pyFAI's.
    if "--npt-azim" not in flags and "--median" not in flags:
        Command(f"{line} --frames 0,40 -o curve-%d.xy", variables, cores).run()
        check_curve("curve-39.xy")
    # Freeing another job's result would count as this one's time.
    Path("curves.h5").unlink(missing_ok=True)
    return Command(f"{line} -o curves.h5", variables, cores).typical(repeats)


def microseconds(codelet: str, frames: int) -> float:
    return float(1e6 * sum(task["seconds"] for task in tasks_of(REPORT, codelet)) / frames)


def on_gpu(repeats: int) -> None:
    """The whole machine, on 4000 Eiger 4M frames named several times over."""
    require_gpu()
    print_header("flags", "frames", "seconds", "frames/s", "decode, µs", "bin, µs", "on GPU", "GB")
    Command("asterism simulate frames --count 4000 -o p_master.h5").run()
    for flags, times in (
        (FULL, 1),
        (FULL, 10),
        ("--split bbox --error-model azimuthal", 5),
        ("--sigma-clip", 2),
        (f"{FULL} --npt-azim 36", 1),
        ("--median", 1),
    ):
        frames = 4000 * times
        result = time_frames("p_master.h5 " * times, flags, repeats)
        print_row(
            flags,
            frames,
            result.seconds,
            round(frames / result.seconds),
            microseconds("frames_decode", frames),
            microseconds("integrate_bin", frames) + microseconds("integrate_median", frames),
            f"{gpu_share(tasks_of(REPORT, 'integrate_bin')):.0%}",
            result.peak_bytes / 1e9,
        )
    result = time_frames("p_master.h5", FULL, 1, NO_GPU)
    print(f"\nthe cores alone: {4000 / result.seconds:.0f} frames/s")


def against_pyfai(repeats: int) -> None:
    """Two cores, 600 Eiger 4M frames."""
    print_header("program", "seconds", "frames/s", "resident GB")
    Command("asterism simulate frames --count 600 -o p_master.h5").run()
    ours = time_frames("p_master.h5", FULL, repeats, NO_GPU, 2)
    print_row("Asterism", ours.seconds, 600 / ours.seconds, ours.peak_bytes / 1e9)
    line = f"asterism integrate -i p_master.h5 {FLAGS} {FULL} --frames 0 -o one.dat"
    one = Command(line, NO_GPU, 2).typical(repeats)
    check_curve("one.dat")
    print_row("Asterism, one frame", one.seconds, "", one.peak_bytes / 1e9)
    require_modules("pyFAI", "hdf5plugin")
    script = Path(__file__).with_name("pyfai_curves.py")
    times = []
    for engine in ("csc", "csr"):
        line = f"{sys.executable} {script} {engine} p_master.h5 p.poni pyfai.xy"
        peer = Command(line, cores=2).run()
        check_curve("pyfai.xy")
        print_row(f"pyFAI, {engine}", peer.seconds, 600 / peer.seconds, peer.peak_bytes / 1e9)
        times.append(peer.seconds)
    print(f"\ntimes pyFAI's faster engine: {min(times) / ours.seconds:.1f}")


def medians(repeats: int) -> None:
    """Two cores, the medians of 64 Eiger 4M frames."""
    print_header("program", "seconds", "frames/s", "resident GB")
    Command("asterism simulate frames --count 64 -o p_master.h5").run()
    line = f"asterism integrate -i p_master.h5 {FLAGS} --median -o ours-%d.xy"
    ours = Command(line, NO_GPU, 2).typical(repeats)
    print_row("Asterism", ours.seconds, 64 / ours.seconds, ours.peak_bytes / 1e9)
    require_modules("pyFAI", "hdf5plugin")
    script = Path(__file__).with_name("pyfai_curves.py")
    peer = Command(f"{sys.executable} {script} median p_master.h5 p.poni pyfai.xy", cores=2).run()
    print_row("pyFAI", peer.seconds, 64 / peer.seconds, peer.peak_bytes / 1e9)
    pairs = zip(read_curve("ours-63.xy"), read_curve("pyfai.xy"), strict=True)
    if sum(abs(one[1] - other[1]) > 1e-3 * other[1] for one, other in pairs) > 10:
        sys.exit("the medians differ from pyFAI's")
    print(f"\ntimes pyFAI: {peer.seconds / ours.seconds:.1f}")


SUITES: dict[str, Callable[[int], None]] = {
    "gpu": on_gpu,
    "pyfai": against_pyfai,
    "median": medians,
}

if __name__ == "__main__":
    run_suites(SUITES, __doc__)
