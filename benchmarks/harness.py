"""Times whole processes and prints the results as Markdown tables."""

import argparse
import json
import os
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

NO_GPU = {"STARPU_NCUDA": "0"}
GPU_ONLY = {"ASTERISM_DEVICE": "cuda"}
REPORT = Path("report.json")
# Longer runs average their own noise, and are not repeated.
LONG_RUN_SECONDS = 5


class UnmetNeedError(Exception):
    """Ends a suite, but not those after it."""


@dataclass(frozen=True)
class Result:
    seconds: float
    peak_bytes: int
    output: str


@dataclass(frozen=True)
class Command:
    line: str
    variables: Mapping[str, str] | None = None
    cores: int | None = None

    def run(self) -> Result:
        """Runs in the working directory. A failure ends the benchmark."""
        words = shlex.split(self.line)
        if self.cores is not None:
            words = ["taskset", "-c", ",".join(map(str, physical_cores()[: self.cores])), *words]
        environment = {**os.environ, **(self.variables or {})}
        started = time.perf_counter()
        process = subprocess.Popen(
            words, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != 0:
            sys.exit(f"{self.line}\nexited with {process.returncode}:\n{output}")
        return Result(seconds, usage.ru_maxrss * 1024, output)

    def typical(self, repeats: int) -> Result:
        results = [self.run()]
        if results[0].seconds < LONG_RUN_SECONDS:
            results += [self.run() for _ in range(repeats - 1)]
        return median_of(results)


def physical_cores() -> list[int]:
    """One hardware thread of each core that this process may use."""
    threads: dict[str, int] = {}
    for cpu in sorted(os.sched_getaffinity(0)):
        siblings = Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")
        threads.setdefault(siblings.read_text(), cpu)
    return list(threads.values())


def median_of(results: Iterable[Result]) -> Result:
    by_time = {result.seconds: result for result in results}
    return by_time[statistics.median_low(by_time)]


def tasks_of(report: Path, prefix: str) -> list[dict[str, Any]]:
    tasks = json.loads(report.read_text())["tasks"]
    return [task for task in tasks if task["codelet"].startswith(prefix)]


def gpu_share(tasks: list[dict[str, Any]]) -> float:
    on_gpu = sum(task["work"] for task in tasks if task["device"] == "cuda")
    return float(on_gpu / sum(task["work"] for task in tasks))


def print_header(*columns: str) -> None:
    print()
    print_row(*columns)
    print("|" + "---|" * len(columns))


def print_row(*cells: object) -> None:
    texts = (f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("| " + " | ".join(texts) + " |", flush=True)


def require(is_met: object, need: str) -> None:
    if not is_met:
        raise UnmetNeedError(need)


def require_gpu() -> None:
    require(re.search(r"^gpu \d", Command("asterism info").run().output, re.MULTILINE), "a GPU")


def require_cores(count: int) -> None:
    require(len(physical_cores()) >= count, f"{count} cores")


def require_modules(*names: str) -> None:
    require(all(map(find_spec, names)), f"a Python with {' and '.join(names)}")


def run_suites(suites: Mapping[str, Callable[[int], None]], description: str | None) -> None:
    """The command line of a benchmark. Each suite gets the number of repeats."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("suites", nargs="*", help=f"any of {', '.join(suites)} [all]")
    parser.add_argument("--repeats", type=int, default=3, help="runs behind each median [3]")
    parser.add_argument("--scratch", default="/dev/shm", help="for up to 52 GB [/dev/shm]")
    built = Path(__file__).resolve().parents[1] / "build" / "bin"
    parser.add_argument("--programs", type=Path, default=built, help="their folder [build/bin]")
    arguments = parser.parse_args()
    if unknown := set(arguments.suites) - set(suites):
        parser.error(f"there is no suite {', '.join(sorted(unknown))}")

    os.environ["PATH"] = f"{arguments.programs.resolve()}:{os.environ['PATH']}"
    print(Command("asterism info").run().output.split("models   ")[0], end="")
    home = Path.cwd()
    for name in arguments.suites or suites:
        print(f"\n{name}: {suites[name].__doc__}", flush=True)
        with tempfile.TemporaryDirectory(dir=arguments.scratch) as scratch:
            os.chdir(scratch)
            try:
                suites[name](arguments.repeats)
            except UnmetNeedError as need:
                print(f"\nleft out: the rest needs {need}")
            os.chdir(home)
