"""Prints the median seconds of a call from Python, whose result it checks. See package.py.

arrays|tensors WIDTH HEIGHT VIEWS REPEATS, or frames asterism|csr|csc SPLITTING
"""

import statistics
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

import asterism
from integrate import check_curve


def time_calls(call: Callable[[Any], Any], inputs: Sequence[Any]) -> Any:
    result = call(inputs[0])
    times = []
    for each in inputs:
        start = time.perf_counter()
        result = call(each)
        times.append(time.perf_counter() - start)
    print(statistics.median(times))
    return result


def time_backprojection(is_on_gpu: bool, width: int, height: int, count: int, repeats: int) -> None:
    """Of a cylinder of density 1 / width."""
    x = (np.arange(width, dtype=np.float32) + 0.5) / width - 0.5
    views: Any = np.tile(2 * np.sqrt(np.maximum(0.16 - x * x, 0)), (count, height, 1))
    out: Any = np.ones((height, width, width), np.float32)
    if is_on_gpu:
        import torch

        views, out = torch.from_numpy(views).cuda(), None

    def call(lines: Any) -> Any:
        return asterism.backproject(
            lines, line_integrals=True, overall_angle=180, center=width / 2, out=out
        ).values

    density = width * float(time_calls(call, [views] * repeats)[-1, width // 2, width // 2])
    if abs(density - 1) > 0.05:
        sys.exit(f"the cylinder has {density} times its density")


def time_integration(engine: str, split: Any) -> None:
    import h5py
    import hdf5plugin  # noqa: F401  (registers the filters)
    import pyFAI

    with h5py.File("p_master.h5") as master:
        frames = list(master["entry/data/data_000001"][...])
    if engine == "asterism":
        curve = time_calls(asterism.Integrator("p.poni", npt=1000, split=split), frames * 5)
    else:
        peer, method = pyFAI.load("p.poni"), (split, engine, "cython")
        curve = time_calls(lambda frame: peer.integrate1d(frame, 1000, method=method), frames)
    np.savetxt("last.xy", np.column_stack([curve.radial, curve.intensity]))
    check_curve("last.xy")


if __name__ == "__main__":
    if sys.argv[1] == "frames":
        time_integration(*sys.argv[2:])
    else:
        time_backprojection(sys.argv[1] == "tensors", *map(int, sys.argv[2:]))
