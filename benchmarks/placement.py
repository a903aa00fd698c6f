"""The default placement against either device alone, and the error of the models."""

import json
import math
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from fourier import check_map
from harness import (
    GPU_ONLY,
    LONG_RUN_SECONDS,
    NO_GPU,
    REPORT,
    Command,
    gpu_share,
    print_header,
    print_row,
    require,
    require_gpu,
    run_suites,
    tasks_of,
)
from integrate import check_curve
from regrid import COUNTS, check_volume
from scans import FOLDERS, check_middle

FREE_GIGABYTES = (None, 8, 3)


@contextmanager
def card_with_free(gigabytes: int | None) -> Iterator[None]:
    if gigabytes is None:
        yield
        return
    words = [sys.executable, str(Path(__file__).with_name("hold_card.py")), str(gigabytes)]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout is not None
        require(holder.stdout.readline(), f"a GPU with over {gigabytes} GB free")
        yield


@dataclass(frozen=True)
class Job:
    name: str
    simulation: str
    line: str
    check: Callable[[], None]


def map_job(count: int, box: int, flags: str = "") -> Job:
    return Job(
        f"{count} of {box}² {flags}".strip(),
        f"particles -n {count} --box {box} -o data.star",
        f"reconstruct_fourier -i data.star --ctf -o map.mrc {flags}",
        partial(check_map, 0.9 if count >= 4 * box else 0.3),
    )


def scan_job(operation: str, side: int, slices: int, views: int) -> Job:
    return Job(
        f"{side}² x {slices}, {views} views",
        f"scan -o scan/ --width {side} --height {slices} --views {views}",
        f"asterism {operation} {FOLDERS} --center {side / 2} -o out/",
        lambda: check_middle(sorted(Path("out").iterdir())[slices // 2], 1, side, 1 / side),
    )


def curves_job(frames: int) -> Job:
    return Job(
        f"{frames} frames",
        f"frames --count {frames} -o p_master.h5",
        "asterism integrate -i p_master.h5 --poni p.poni --npt 1000 --split full -o out/%d.xy",
        partial(check_curve, f"out/{frames - 1}.xy"),
    )


def volume_job(side: int, frames: int, oversampling: int) -> Job:
    return Job(
        f"{frames} of {side}² at {oversampling}",
        f"frames --sample object --shape {side},{side} --count {frames} --counts {COUNTS} "
        "--angle-step 0.2 -o o_master.h5",
        f"asterism regrid -i o_master.h5 --poni o.poni --angle-step 0.2 --shape {side} "
        f"--oversampling-img {oversampling} --oversampling-rot {oversampling} -o out/volume.npy",
        partial(check_volume, "out/volume.npy", side, 0.2 * frames),
    )


def time_job(job: Job, variables: Mapping[str, str], repeats: int) -> float:
    """The best time, since the ways differ by less than a busy machine's noise."""
    times: list[float] = []
    while len(times) < repeats and sum(times) < LONG_RUN_SECONDS:
        # Freeing the last result would count as this run's time.
        shutil.rmtree("out", ignore_errors=True)
        for path in Path().glob("map*"):
            path.unlink()
        Path("out").mkdir()
        times.append(Command(f"{job.line} --report {REPORT}", variables).run().seconds)
    job.check()
    return min(times)


def choice_of(subject: str) -> dict[str, Any]:
    choices = json.loads(REPORT.read_text())["choices"]
    return next((choice for choice in choices if choice["subject"] == subject), {})


def models_errors() -> tuple[str, str]:
    """The prediction over the time taken: for the whole run, and for the tasks that have models."""
    devices = choice_of("devices")
    whole = devices["predicted_seconds"][devices["chosen"]] / devices["seconds"]
    tasks = [task for task in tasks_of(REPORT, "") if "predicted_seconds" in task]
    of_tasks = sum(t["predicted_seconds"] for t in tasks) / sum(t["seconds"] for t in tasks)
    return f"{whole - 1:+.0%}", f"{of_tasks - 1:+.0%}"


def compare(jobs: list[Job], repeats: int) -> None:
    require_gpu()
    print_header(
        *("job", "free GB", "default", "chose", "cores", "GPU", "lost, s"),
        *("error, run", "error, tasks"),
    )
    for job in jobs:
        Command(f"asterism simulate {job.simulation}").run()
        cores = time_job(job, NO_GPU, repeats)
        for free in FREE_GIGABYTES:
            with card_with_free(free):
                gpu = time_job(job, GPU_ONLY, repeats)
                default = time_job(job, {}, repeats)
            chosen = f"{choice_of('devices')['chosen']} {choice_of('slabs').get('chosen', '')}"
            lost = f"{default - min(cores, gpu):+.2f}"
            cells = (default, chosen.strip(), cores, gpu, lost, *models_errors())
            print_row(job.name, free or "all", *cells)
        for path in Path().iterdir():
            shutil.rmtree(path) if path.is_dir() else path.unlink()


def maps(repeats: int) -> None:
    """Fourier reconstruction."""
    jobs = [map_job(200, 64), map_job(3000, 128), map_job(8000, 256)]
    compare([*jobs, map_job(400, 440, "--half-maps")], repeats)


def tomography(repeats: int) -> None:
    """Backprojection."""
    sizes = ((256, 32, 360), (512, 128, 720), (1024, 256, 1024))
    compare([scan_job("backproject", *size) for size in sizes], repeats)


def sart(repeats: int) -> None:
    """Two sweeps of SART."""
    sizes = ((256, 16, 360), (256, 64, 360), (512, 128, 720))
    compare([scan_job("sart --sweeps 2", *size) for size in sizes], repeats)


def curves(repeats: int) -> None:
    """Integration of Eiger 4M frames."""
    compare([curves_job(10), curves_job(200), curves_job(1000)], repeats)


def volumes(repeats: int) -> None:
    """Regridding."""
    compare([volume_job(256, 100, 2), volume_job(384, 200, 4), volume_job(768, 400, 4)], repeats)


def stream(_repeats: int) -> None:
    """A map of box 440 from a stream of 150 calls with 16 images each, with 3 GB free."""
    require_gpu()
    require(shutil.which("stream_call"), "a build with the tests")
    print_header("devices", "seconds", "slabs", "insertions on the GPU")
    norms = []
    with card_with_free(3):
        for name, variables in {"default": {}, "cores": NO_GPU, "GPU": GPU_ONLY}.items():
            result = Command(f"stream_call 440 16 150 {REPORT}", variables).run()
            norms.append(float(re.findall(r"norm (\S+)", result.output)[0]))
            share = gpu_share(tasks_of(REPORT, "fourier_insert"))
            print_row(name, result.seconds, choice_of("slabs").get("chosen", ""), f"{share:.0%}")
    if not math.isclose(min(norms), max(norms), rel_tol=1e-4):
        sys.exit(f"the maps have the norms {norms}")


SUITES: dict[str, Callable[[int], None]] = {
    "maps": maps,
    "tomography": tomography,
    "sart": sart,
    "curves": curves,
    "volumes": volumes,
    "stream": stream,
}

if __name__ == "__main__":
    run_suites(SUITES, __doc__)
