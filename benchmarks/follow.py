"""The time from a frame of a running scan to its curve. The curves are checked afterwards."""

import multiprocessing
import subprocess
import sys
import time
from collections.abc import Callable
from multiprocessing.queues import Queue
from pathlib import Path

from harness import Command, print_header, print_row, require_gpu, require_modules, run_suites

CURVES = "entry_0000/integrate/results/data"
COMMAND = "asterism integrate -i scan.h5 --poni p.poni --npt 1000 --split full"
SECONDS = 12


def write_scan(rate: int, times: "Queue[list[float]]") -> None:
    """Adds compressed frames to a SWMR file as a detector does, and notes when each was whole."""
    import h5py

    with h5py.File("p_master.h5") as made:
        source = made["entry/data/data_000001"]
        chunks = [source.id.read_direct_chunk((i, 0, 0))[1] for i in range(len(source))]
        shape = source.shape[1:]
    written = []
    with h5py.File("scan.h5", "w", libver=("v110", "v110")) as file:
        bitshuffle = {"compression": 32008, "compression_opts": (0, 4, 4, 0, 2)}
        layout = {"maxshape": (None, *shape), "chunks": (1, *shape), "allow_unknown_filter": True}
        stack = file.create_dataset("entry/data/data", (0, *shape), "u4", **layout, **bitshuffle)
        file.swmr_mode = True
        start = time.monotonic()
        for frame in range(rate * SECONDS):
            time.sleep(max(start + frame / rate - time.monotonic(), 0))
            stack.resize(frame + 1, 0)
            stack.id.write_direct_chunk((frame, 0, 0), chunks[frame % len(chunks)])
            stack.flush()
            written.append(time.monotonic())
    times.put(written)


def watch_curves(count: int, follower: "subprocess.Popen[bytes]") -> list[float]:
    """When another program could first read each curve."""
    import h5py

    while not Path("live.h5").exists() and follower.poll() is None:
        time.sleep(0.001)
    seen: list[float] = []
    with h5py.File("live.h5", swmr=True) as file:
        curves = file[CURVES]
        while len(seen) < count and follower.poll() is None:
            time.sleep(0.001)
            curves.refresh()
            seen += [time.monotonic()] * (len(curves) - len(seen))
    return seen


def follow(rate: int) -> None:
    require_modules("h5py")
    import h5py
    import numpy as np

    Command("asterism simulate frames --count 40 -o p_master.h5").run()
    Command(f"{COMMAND.replace('scan', 'p_master')} -o whole.h5").run()
    follower = subprocess.Popen(f"{COMMAND} --follow --quiet -o live.h5".split())
    time.sleep(2)
    processes = multiprocessing.get_context("spawn")
    times: Queue[list[float]] = processes.Queue()
    writer = processes.Process(target=write_scan, args=(rate, times))
    writer.start()
    seen = watch_curves(rate * SECONDS, follower)
    written = times.get()
    writer.join()
    if follower.wait() != 0:
        sys.exit("following the scan failed")
    with h5py.File("live.h5") as live, h5py.File("whole.h5") as whole:
        np.testing.assert_allclose(live[CURVES], np.resize(whole[CURVES], (len(seen), 1000)), 1e-6)

    delays = np.subtract(seen, written)
    later = delays[2 * rate :]
    print_header("frames/s", "first 2 s, most", "afterwards, median", "99 %", "most")
    figures = (delays[: 2 * rate].max(), *np.percentile(later, [50, 99, 100]))
    print_row(round(len(written) / (written[-1] - written[0])), *(f"{s:.3f} s" for s in figures))


def on_gpu(_: int) -> None:
    """The whole machine, on 500 Eiger 4M frames a second."""
    require_gpu()
    follow(500)


def on_few_cores(_: int) -> None:
    """20 Eiger 4M frames a second, which two cores can write and follow."""
    follow(20)


SUITES: dict[str, Callable[[int], None]] = {"gpu": on_gpu, "slow": on_few_cores}

if __name__ == "__main__":
    run_suites(SUITES, __doc__)
