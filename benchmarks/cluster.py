"""The figures of docs/cluster.md, without a GPU. Every timed result is checked."""

import json
import math
import os
from collections.abc import Callable

from fourier import check_map, particles
from harness import NO_GPU, REPORT, Command, physical_cores, print_header, print_row, run_suites
from scans import FOLDERS, simulate, time_slices

RANKS = 4


def compare(name: str, time_run: Callable[[str, dict[str, str]], float]) -> None:
    """`time_run` gets what to put before the command, and its variables."""
    ranked = time_run(f"mpirun -np {RANKS} ", NO_GPU)
    processes = json.loads(REPORT.read_text())["processes"]
    workers = sum(process["cpu_workers"] for process in processes)
    sent = sum(process["sent_bytes"] for process in processes)
    alone = time_run("", {**NO_GPU, "STARPU_NCPU": str(workers)})
    print_row(name, workers, alone, ranked, ranked / alone, sent / 1e9)


def print_columns() -> None:
    print_header("job", "workers", "one process, s", f"{RANKS} ranks, s", "ratio", "sent GB")


def maps(repeats: int) -> None:
    """Fourier reconstruction with the blob and the CTF."""

    def time_run(launcher: str, variables: dict[str, str]) -> float:
        line = f"{launcher}reconstruct_fourier -i data.star --ctf -o map.mrc --report {REPORT}"
        seconds = Command(line, variables).typical(repeats).seconds
        check_map(0.9)
        return seconds

    print_columns()
    for count, box in ((8000, 128), (100_000, 128), (30_000, 256)):
        with particles(count, box):
            compare(f"{count:,} images of {box}²", time_run)


def slices(repeats: int) -> None:
    """Backprojection from folders of TIFF files to a file for each slice."""

    def timer(flags: str, depth: int, expected: float) -> Callable[[str, dict[str, str]], float]:
        def time_run(launcher: str, variables: dict[str, str]) -> float:
            line = f"{launcher}asterism backproject {FOLDERS} {flags} --report {REPORT}"
            return time_slices(line, (1024, depth), expected, repeats, variables).seconds

        return time_run

    print_columns()
    simulate("scan/", 1024, 1024, 1024)
    compare("tomography, 1024³ from 1024 views", timer("", 1024, 1 / 1024))
    simulate("scan/", 1024, 1024, 512, "--lamino-angle 60")
    tilted = timer("--lamino-angle 60 --region -128,128", 256, math.sin(math.radians(60)) / 1024)
    compare("laminography, 1024² x 256 from 512 views", tilted)


if __name__ == "__main__":
    if len(physical_cores()) < RANKS:
        raise SystemExit(f"this needs at least {RANKS} cores")
    os.environ.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
    run_suites({"maps": maps, "slices": slices}, __doc__)
