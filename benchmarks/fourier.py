"""The manual's figures of speed. Every timed map is checked against the simulated truth."""

import re
import shutil
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from harness import (
    NO_GPU,
    REPORT,
    Command,
    Result,
    gpu_share,
    median_of,
    physical_cores,
    print_header,
    print_row,
    require_cores,
    require_gpu,
    run_suites,
    tasks_of,
)

TRILINEAR = "--interpolation trilinear"


@contextmanager
def particles(count: int, box: int) -> Iterator[None]:
    Command(f"asterism simulate particles -n {count} --box {box} -o data.star").run()
    yield
    for path in Path().glob("data*"):
        path.unlink()


def check_map(least_correlation: float) -> None:
    summary = Command("asterism fsc map.mrc data_truth.mrc --quiet").run().output
    correlation = float(re.findall(r"correlation: (\S+)", summary)[0])
    if correlation < least_correlation:
        sys.exit(f"the map correlates only {correlation} with the truth")


def reconstruction(
    flags: str = "", variables: Mapping[str, str] | None = None, cores: int | None = None
) -> Command:
    line = f"reconstruct_fourier -i data.star --ctf -o map.mrc --report {REPORT} {flags}"
    return Command(line, variables, cores)


def measure(command: Command, repeats: int, least_correlation: float = 0.9) -> Result:
    result = command.typical(repeats)
    check_map(least_correlation)
    return result


def against_relion(repeats: int) -> None:
    """Two cores, 8,000 images of 128², in turns so that a busy machine slows all alike."""
    relion = "relion_reconstruct --i data.star --ctf --skip_gridding --o map.mrc"
    commands = {
        "blob": reconstruction("", NO_GPU, cores=2),
        "trilinear": reconstruction(TRILINEAR, NO_GPU, cores=2),
    }
    if shutil.which("relion_reconstruct"):
        commands["RELION"] = Command(relion, cores=2)
    with particles(8000, 128):
        rounds = [{n: measure(c, 1) for n, c in commands.items()} for _ in range(repeats)]
    seconds = {name: median_of(each[name] for each in rounds).seconds for name in commands}
    print_header("program", "seconds", "times RELION")
    for name, time in seconds.items():
        print_row(name, time, seconds["RELION"] / time if "RELION" in seconds else "")


def on_gpu(repeats: int) -> None:
    """The whole machine, 100,000 images of 256²."""
    require_gpu()
    count = 100_000
    print_header("flags", "seconds", "insertion on the GPU, µs an image", "resident GB")
    with particles(count, 256):
        for method in ("", TRILINEAR):
            for extra in ("", "--half-maps", "--sym i"):
                flags = f"{method} {extra}".strip()
                # The phantom has no symmetry, so little of it survives the group.
                result = measure(reconstruction(flags), repeats, 0.3 if "sym" in extra else 0.9)
                tasks = tasks_of(REPORT, "fourier_insert")
                seconds = sum(task["seconds"] for task in tasks if task["device"] == "cuda")
                each = 1e6 * seconds / (count * gpu_share(tasks))
                print_row(flags or "default", result.seconds, each, result.peak_bytes / 1e9)


def scaling(repeats: int) -> None:
    """The CPU alone, on one core and on all."""
    require_cores(4)
    print_header("images", "cores", "seconds", "times one core", "resident GB")
    for count, box in ((8000, 128), (4000, 256)):
        with particles(count, box):
            one_core = 0.0
            for cores in (1, len(physical_cores())):
                result = measure(reconstruction("", NO_GPU, cores), repeats)
                one_core = one_core or result.seconds
                speed = one_core / result.seconds
                print_row(
                    f"{count} of {box}²", cores, result.seconds, speed, result.peak_bytes / 1e9
                )


def large_box(_repeats: int) -> None:
    """Memory for half maps of box 512."""
    require_gpu()
    print_header("devices", "seconds", "resident GB")
    with particles(2000, 512):
        for name, variables in {"all": {}, "CPU only": NO_GPU}.items():
            result = measure(reconstruction("--half-maps", variables), 1, 0.3)
            print_row(name, result.seconds, result.peak_bytes / 1e9)


def overheads(repeats: int) -> None:
    """Two cores: a small job, and what a million rows cost."""
    print_header("measure", "result")
    with particles(200, 64):
        small = measure(reconstruction("", NO_GPU, cores=2), 3 * repeats, 0.3)
        print_row("200 images of 64², seconds", small.seconds)
    peaks = []
    for count in (100_000, 1_000_000):
        with particles(count, 8):
            result = reconstruction("--verbose", NO_GPU, cores=2).run()
            peaks.append(result.peak_bytes)
    read = float(re.findall(r"(\S+) s: checked the inputs", result.output)[0])
    print_row("reading and checking a million rows, seconds", read)
    print_row("resident bytes a row", round((peaks[1] - peaks[0]) / 900_000))


SUITES: dict[str, Callable[[int], None]] = {
    "relion": against_relion,
    "gpu": on_gpu,
    "scaling": scaling,
    "large-box": large_box,
    "overheads": overheads,
}


if __name__ == "__main__":
    run_suites(SUITES, __doc__)
