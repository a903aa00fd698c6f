"""Times cone-beam calls on GPU tensors: fdk|forward|sirt|sirt-slices asterism|astra.

It prints the seconds, after a check of the result.
"""

import math
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import torch


def seconds_of(call: Callable[[], object], repeats: int = 2) -> float:
    times = []
    for _ in range(repeats):
        torch.cuda.synchronize()
        start = time.perf_counter()
        call()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return min(times)


def require_near(found: Any, expected: float, tolerance: float) -> None:
    if not math.isclose(float(found), expected, rel_tol=tolerance):
        sys.exit(f"found {float(found)}; expected {expected}")


class Ball:
    """One of density 1 in a cube, seen by a cone of 19 degrees whose pixels are 1 at the axis."""

    def __init__(self, side: int, views: int) -> None:
        self.side, self.views, self.radius, self.source = side, views, 0.4 * side, 3.0 * side
        self.places = torch.arange(side, device="cuda") - (side - 1) / 2
        self.beam: dict[str, Any] = {
            "geometry": "cone",
            "source_origin": self.source,
            "origin_detector": self.source / 2,
            "detector_width": 1.5,
        }
        self.scan = {"line_integrals": True, "overall_angle": 360, "center": side / 2, **self.beam}

    def volume(self) -> Any:
        squares = self.places**2
        return (squares[:, None, None] + squares[:, None] + squares < self.radius**2).float()

    def line_integrals(self) -> Any:
        off_axis = self.places[:, None] ** 2 + self.places**2
        miss = off_axis * self.source**2 / (off_axis + self.source**2)
        return (2 * (self.radius**2 - miss).clamp(min=0).sqrt()).repeat(self.views, 1, 1)

    def middle_of(self, values: Any) -> Any:
        near = slice(self.side // 2 - 8, self.side // 2 + 8)
        return values[near, near, near].mean()

    def astra_algorithm(self, name: str, volume: Any, views: Any) -> Callable[[int], None]:
        """The views are [row, view, column]."""
        import astra

        angles = np.arange(self.views) * 2 * np.pi / self.views
        beam = astra.create_proj_geom(
            "cone", 1.5, 1.5, self.side, self.side, angles, self.source, self.source / 2
        )
        grid = astra.create_vol_geom(self.side, self.side, self.side)
        settings = astra.astra_dict(name)
        settings["ProjectionDataId"] = astra.data3d.link("-sino", beam, views)
        key = "VolumeDataId" if name == "FP3D_CUDA" else "ReconstructionDataId"
        settings[key] = astra.data3d.link("-vol", grid, volume)
        algorithm = astra.algorithm.create(settings)
        return lambda iterations: astra.algorithm.run(algorithm, iterations)


def time_fdk(is_ours: bool) -> float:
    ball = Ball(1024, 1440)
    views, volume = ball.line_integrals(), torch.zeros((1024,) * 3, device="cuda")
    if is_ours:
        import asterism

        seconds = seconds_of(lambda: asterism.backproject(views, out=volume, **ball.scan))
    else:
        run = ball.astra_algorithm("FDK_CUDA", volume, views.swapaxes(0, 1).contiguous())
        seconds = seconds_of(lambda: run(1), 1)
    require_near(ball.middle_of(volume), 1, 0.005)
    return seconds


def time_forward(is_ours: bool) -> float:
    ball = Ball(1024, 1440)
    volume = ball.volume()
    views = torch.zeros((1440, 1024, 1024) if is_ours else (1024, 1440, 1024), device="cuda")
    if is_ours:
        import asterism

        projector = asterism.Projector(volume.shape, views=1440, **ball.beam)
        seconds = seconds_of(lambda: projector(volume, out=views))
    else:
        run = ball.astra_algorithm("FP3D_CUDA", volume, views)
        seconds = seconds_of(lambda: run(1), 1)
    require_near(ball.middle_of(views), 2 * ball.radius, 0.005)
    return seconds


def time_our_iteration(views: Any, iterations: int, keywords: dict[str, Any]) -> float:
    import asterism

    ends: dict[int, float] = {}
    result = asterism.solve(
        views,
        algorithm="sirt",
        iterations=iterations,
        progress=lambda done, *_: ends.setdefault(done, time.perf_counter()),
        **keywords,
    )
    assert result.residuals is not None
    assert result.residuals[-1] < 0.7 * result.residuals[0]
    return (ends[iterations] - ends[1]) / (iterations - 1)


def time_sirt(is_ours: bool) -> float:
    ball = Ball(512, 720)
    if is_ours:
        return time_our_iteration(ball.line_integrals(), 6, ball.scan)
    volume = np.zeros((512,) * 3, np.float32)
    views = ball.line_integrals().swapaxes(0, 1).contiguous().cpu().numpy()
    run = ball.astra_algorithm("SIRT3D_CUDA", volume, views)
    run(1)
    seconds = (seconds_of(lambda: run(5), 1) - seconds_of(lambda: run(1), 1)) / 4
    require_near(ball.middle_of(volume), 1, 0.3)
    return seconds


def time_sirt_of_slices(is_ours: bool) -> float:
    """For one slice. ASTRA takes one at a time, and Asterism a stack of 256."""
    ball = Ball(512, 720)
    sinogram = (2 * (ball.radius**2 - ball.places**2).clamp(min=0).sqrt()).repeat(720, 1)
    if is_ours:
        given = {"line_integrals": True, "overall_angle": 180, "center": 256}
        return time_our_iteration(sinogram[:, None].repeat(1, 256, 1), 11, given) / 256
    import astra

    beam = astra.create_proj_geom("parallel", 1.0, 512, np.arange(720) * np.pi / 720)
    settings = astra.astra_dict("SIRT_CUDA")
    settings["ProjectionDataId"] = astra.data2d.create("-sino", beam, sinogram.cpu().numpy())
    image = astra.data2d.create("-vol", astra.create_vol_geom(512, 512))
    settings["ReconstructionDataId"] = image
    algorithm = astra.algorithm.create(settings)
    seconds = seconds_of(lambda: astra.algorithm.run(algorithm, 100)) / 100
    require_near(astra.data2d.get(image)[248:264, 248:264].mean(), 1, 0.02)
    return seconds


JOBS = {
    "fdk": time_fdk,
    "forward": time_forward,
    "sirt": time_sirt,
    "sirt-slices": time_sirt_of_slices,
}

if __name__ == "__main__":
    print(JOBS[sys.argv[1]](sys.argv[2] == "asterism"))
