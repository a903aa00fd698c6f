"""What benchmarks/maps.py needs PyTorch and a GPU for: `project` or `tilts`."""

import struct
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import torch

import asterism

OPTICS = {"kilovolts": 300, "cs_millimetres": 2.7, "amplitude_contrast": 0.1}
RANDOM = np.random.default_rng(1)


def truth(box: int, pixel: float) -> Any:
    """It is also left as data_truth.mrc."""
    line = f"asterism simulate particles -n 1 --box {box} --pixel-size {pixel} -o data.star"
    subprocess.run(line.split(), check=True, capture_output=True)
    values = np.fromfile("data_truth.mrc", np.float32, offset=1024)
    return torch.from_numpy(values.reshape(box, box, box)).cuda()


def random_angles(count: int) -> Any:
    rot, psi = RANDOM.uniform(-180, 180, (2, count))
    return rot, np.degrees(np.arccos(RANDOM.uniform(-1, 1, count))), psi


def print_seconds(name: str, call: Callable[[], object]) -> None:
    times = []
    for _ in range(4):
        torch.cuda.synchronize()
        start = time.perf_counter()
        call()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    print(f"{name}: {np.median(times[1:]):.3g}")


def time_projections() -> None:
    count, box = 100_000, 256
    volume = truth(box, 1.5)
    rot, tilt, psi = random_angles(count)
    poses = {"rot": rot, "tilt": tilt, "psi": psi, "defocus_u": RANDOM.uniform(5e3, 2e4, count)}
    settings: dict[str, Any] = {"optics": OPTICS, "sampling": 1.5}
    images = torch.empty(count, box, box, device="cuda")
    print_seconds("project", lambda: asterism.project(volume, poses, out=images, **settings))
    with asterism.MapProjector(box, poses, **settings) as a:
        print_seconds("MapProjector", lambda: a(volume, out=images))
        print_seconds("its transpose", lambda: a.T(images))
        print_seconds("256 of its images, and their transpose", lambda: a[:256].T(a[:256](volume)))
    back = asterism.reconstruct_fourier(images, particles=poses, **settings).values
    if not (asterism.fsc(back, volume).correlation or 0) > 0.99:
        sys.exit("the projections do not give the map back")


def about(axis: int, degrees: Any) -> Any:
    """Right-handed, about y or z."""
    first, second = (2, 0) if axis == 1 else (0, 1)
    matrices = np.zeros((len(degrees), 3, 3))
    matrices[:, axis, axis] = 1
    matrices[:, first, first] = matrices[:, second, second] = np.cos(np.radians(degrees))
    matrices[:, second, first] = np.sin(np.radians(degrees))
    matrices[:, first, second] = -matrices[:, second, first]
    return matrices


def loop(block: str, labels: str, rows: list[str]) -> str:
    head = "".join(f"_rln{label}\n" for label in labels.split())
    return f"data_{block}\nloop_\n{head}" + "\n".join(rows) + "\n"


def write_tilt_stacks() -> None:
    """As RELION 5 does: a file of float16 for each particle. All lie in the tomogram's middle."""
    count, box, pixel, chunk = 20_000, 96, 3.0, 1000
    angles = np.linspace(-60, 60, 41)
    doses, defoci = 2 * np.abs(angles), RANDOM.uniform(1e4, 3e4, len(angles))
    rot, tilt, psi = random_angles(count)
    to_map = (about(2, rot) @ about(1, tilt) @ about(2, psi))[:, None] @ about(1, -angles)
    m = to_map.reshape(-1, 3, 3)
    poses = {
        "rot": np.degrees(np.arctan2(m[:, 1, 2], m[:, 0, 2])),
        "tilt": np.degrees(np.arccos(m[:, 2, 2].clip(-1, 1))),
        "psi": np.degrees(np.arctan2(m[:, 2, 1], -m[:, 2, 0])),
        "defocus_u": np.tile(defoci, count),
    }
    frequency = np.hypot(*np.meshgrid(np.fft.rfftfreq(box, pixel), np.fft.fftfreq(box, pixel)))
    critical = 0.245 * frequency.clip(1e-9) ** -1.665 + 2.81
    damage = torch.from_numpy(np.exp(-doses[:, None, None] / (2 * critical))).float().cuda()
    header = struct.pack("<4i", box, box, len(angles), 12).ljust(1024, b"\0")
    volume = truth(box, pixel)
    Path("stacks").mkdir()

    def write(number: int, stack: Any) -> None:
        Path(f"stacks/{number}.mrcs").write_bytes(header + stack.tobytes())

    with (
        asterism.MapProjector(box, poses, optics=OPTICS, sampling=pixel) as a,
        ThreadPoolExecutor() as threads,
    ):
        for first in range(0, count, chunk):
            images = a[first * len(angles) : (first + chunk) * len(angles)](volume)
            images = torch.fft.irfft2(torch.fft.rfft2(images.view(chunk, -1, box, box)) * damage)
            list(threads.map(write, range(first, first + chunk), images.half().cpu().numpy()))

    optics = "Voltage SphericalAberration AmplitudeContrast"
    Path("tomograms.star").write_text(
        loop("global", f"TomoName {optics} TomoTiltSeriesPixelSize TomoHand", ["t 300 2.7 0.1 3 1"])
        + loop(
            "t",
            "TomoYTilt TomoZRot TomoXShiftAngst TomoYShiftAngst DefocusU MicrographPreExposure",
            [f"{a} 0 0 0 {u} {dose}" for a, u, dose in zip(angles, defoci, doses, strict=True)],
        )
    )
    visible = f"[{','.join('1' * len(angles))}]"
    place = " ".join(f"CenteredCoordinate{axis}Angst" for axis in "XYZ")
    Path("particles.star").write_text(
        loop("optics", f"OpticsGroup ImagePixelSize {optics}", [f"1 {pixel} 300 2.7 0.1"])
        + loop(
            "particles",
            f"TomoName OpticsGroup {place} AngleRot AngleTilt AnglePsi RandomSubset "
            "TomoVisibleFrames ImageName",
            [
                f"t 1 0 0 0 {rot[i]} {tilt[i]} {psi[i]} {i % 2 + 1} {visible} stacks/{i}.mrcs"
                for i in range(count)
            ],
        )
    )
    Path("set.star").write_text(
        "data_\n_rlnTomoParticlesFile particles.star\n_rlnTomoTomogramsFile tomograms.star\n"
    )


if __name__ == "__main__":
    {"project": time_projections, "tilts": write_tilt_stacks}[sys.argv[1]]()
