"""The manual's figures of speed for several ranks, without a GPU. Each result is checked."""

import json
import math
import shutil
import statistics
from collections.abc import Callable

from fourier import check_map, particles
from harness import (
    NO_GPU,
    REPORT,
    Command,
    print_header,
    print_row,
    require,
    require_cores,
    run_suites,
)
from scans import FOLDERS, simulate, time_slices

RANKS = 4
EVEN_AS_ROOT = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
# As docs/guide/cluster.md advises for one node. Other MPIs ignore it.
SHARED_MEMORY = {"OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader"}
# Gets what to put before the command, and its variables.
Timer = Callable[[str, dict[str, str]], float]


def compare(name: str, time_run: Timer, repeats: int) -> None:
    """In turns, so that a busy host slows both alike."""
    rounds = []
    for _ in range(repeats):
        ranked = time_run(f"mpirun -np {RANKS} ", NO_GPU | EVEN_AS_ROOT | SHARED_MEMORY)
        processes = json.loads(REPORT.read_text())["processes"]
        workers = sum(process["cpu_workers"] for process in processes)
        rounds.append((time_run("", {**NO_GPU, "STARPU_NCPU": str(workers)}), ranked))
    alone, ranked = (statistics.median(times) for times in zip(*rounds, strict=True))
    ratios = ", ".join(f"{second / first:.2f}" for first, second in rounds)
    sent = sum(process["sent_bytes"] for process in processes)
    print_row(name, workers, alone, ranked, ranked / alone, ratios, sent / 1e9)


def start_table() -> None:
    require_cores(2 * RANKS)
    require(shutil.which("mpirun"), "mpirun")
    ranked = f"{RANKS} ranks, s"
    print_header("job", "workers", "one process, s", ranked, "ratio", "in each turn", "sent GB")


def maps(repeats: int) -> None:
    """Fourier reconstruction with the blob and the CTF."""

    def time_run(launcher: str, variables: dict[str, str]) -> float:
        line = f"{launcher}reconstruct_fourier -i data.star --ctf -o map.mrc --report {REPORT}"
        seconds = Command(line, variables).run().seconds
        check_map(0.9)
        return seconds

    start_table()
    for count, box in ((8000, 128), (100_000, 128), (30_000, 256)):
        with particles(count, box):
            compare(f"{count:,} images of {box}²", time_run, repeats)


def slice_timer(flags: str, depth: int, expected: float) -> Timer:
    def time_run(launcher: str, variables: dict[str, str]) -> float:
        line = f"{launcher}asterism backproject {FOLDERS} {flags} --report {REPORT}"
        return time_slices(line, (1024, depth), expected, 1, variables).seconds

    return time_run


def tomography(repeats: int) -> None:
    """From folders of TIFF files to a file for each slice."""
    start_table()
    simulate("scan/", 1024, 1024, 1024)
    compare("tomography, 1024³ from 1024 views", slice_timer("", 1024, 1 / 1024), repeats)


def laminography(repeats: int) -> None:
    """The same at 60°."""
    start_table()
    simulate("scan/", 1024, 1024, 1024, "--lamino-angle 60")
    expected = math.sin(math.radians(60)) / 1024
    tilted = slice_timer("--lamino-angle 60 --region -128,128", 256, expected)
    compare("laminography, 1024² x 256 from 1024 views", tilted, repeats)


SUITES: dict[str, Callable[[int], None]] = {
    "maps": maps,
    "tomography": tomography,
    "laminography": laminography,
}

if __name__ == "__main__":
    run_suites(SUITES, __doc__)
