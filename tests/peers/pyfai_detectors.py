"""Detectors that pyFAI has saved in PONI files, and what it makes of them when it loads those.

`places` writes the shapes, masks and some pixels' places into places.json. `curves` compares
`asterism integrate` with pyFAI, and `curves large` does so for the largest detectors too.
"""

import json
import logging
import re
import subprocess
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import fabio
import h5py
import numpy as np
import pyFAI
from pyFAI import detectors
from pyFAI.integrator.azimuthal import AzimuthalIntegrator
from pyFAI.spline import Spline

RANDOM = np.random.default_rng(7)
SHAPE = (192, 240)
UNEVEN = ["ImXPadS10", "ImXPadS70", "ImXPadS70V", "ImXPadS140", "Xpad_flat", "Jungfrau", "Pixirad1"]
LARGE = ["Pixirad2", "Pixirad4", "Pixirad8", "Aarhus", "Rapid", "Jungfrau8M", "Jungfrau_16M_cor"]


def save(name: str, detector: Any, **settings: Any) -> str:
    """The beam lies off the middle of a tilted detector. The settings join its configuration."""
    height, width = np.multiply(detector.shape, (detector.pixel1, detector.pixel2))
    place = {"dist": 0.8 * max(height, width), "poni1": 0.41 * height, "poni2": 0.57 * width}
    if hasattr(detector, "radius"):
        place |= {"dist": 0.95 * detector.radius, "poni2": 0.004}
    if isinstance(detector, detectors.Cirpad):
        # From here all its bars are seen from the front, where pyFAI's solid angle is above 0.
        place |= {"dist": 0.65, "poni1": 2.7}
    turn = {"rot1": 0.05, "rot2": -0.03, "rot3": 0.4}
    path = Path(f"{name}.poni")
    path.unlink(missing_ok=True)
    AzimuthalIntegrator(detector=detector, wavelength=1e-10, **place, **turn).save(path)
    configuration = json.dumps(detector.get_config() | settings)
    path.write_text(re.sub(r"\{.*\}", lambda _: configuration, path.read_text()))
    return path.name


def edited(poni: str, name: str, detector: str) -> str:
    """The same place with these lines for the detector."""
    text = Path(poni).read_text()
    Path(f"{name}.poni").write_text(f"{detector}\n{text[text.index('Distance') :]}")
    return f"{name}.poni"


def write_spline(name: str) -> str:
    spline = Spline()
    spline.xmin, spline.ymin, spline.ymax, spline.xmax = 0, 0, *SHAPE
    spline.grid, spline.pixelSize = 2500, (46.8, 48.1)
    for axis, inner in (("x", (3, 1)), ("y", (0, 2))):
        for along, side, count in zip("XY", SHAPE[::-1], inner, strict=True):
            knots = np.linspace(0, side, count + 2) + np.pad(RANDOM.uniform(-9, 9, count), 1)
            setattr(spline, f"{axis}SplineKnots{along}", np.pad(knots, 3, "edge"))
        setattr(spline, f"{axis}SplineCoeff", RANDOM.uniform(-4, 4, np.prod(np.add(inner, 4))))
    spline.write(name)
    return name


def with_splines() -> Iterator[str]:
    spline = write_spline("taper.spline")
    plain = save("spline", detectors.Detector(splinefile=spline))
    yield plain
    yield save("frelon", detectors.FReLoN(splinefile=spline))
    yield save("spline_binned", detectors.Detector(splinefile=spline), binning=[2, 3])
    yield save("frelon_binned", detectors.FReLoN(splinefile=spline), binning=2)
    yield save("spline_other_pixel", detectors.Detector(splinefile=spline), pixel1=5e-5)
    yield edited(plain, "spline_v1", f"SplineFile: {spline}")
    yield edited(plain, "frelon_v1", f"Detector: Frelon\nSplineFile: {spline}")
    sizes = "PixelSize1: 5e-5\nPixelSize2: 5e-5"
    yield edited(plain, "frelon_v1_sizes", f"Detector: Frelon\n{sizes}\nSplineFile: {spline}")


def with_offsets() -> Iterator[str]:
    gaps = detectors.Pilatus200k().mask
    for name, image in (("x.edf", fabio.edfimage.EdfImage), ("y.tif", fabio.tifimage.TifImage)):
        offsets = RANDOM.uniform(-8, 8, gaps.shape) + np.linspace(-60, 40, gaps.shape[0])[:, None]
        image(np.where(gaps, 0, offsets).astype("f4")).write(name)
    files = {"x_offset_file": "x.edf", "y_offset_file": "y.tif"}
    for orientation in (1, 2, 3, 4):
        detector = detectors.Pilatus200k(**files, orientation=orientation)
        yield save(f"offsets{orientation}", detector)
    yield edited("offsets3.poni", "offsets_v1", "Detector: Pilatus200k\nSplineFile: y.tif,x.edf")


def in_file(name: str, detector: Any, **settings: Any) -> str:
    detector.save(f"{name}.h5")
    return save(name, detectors.NexusDetector(f"{name}.h5"), **settings)


def two_modules(depth: float) -> Any:
    """The lower one lies apart from the upper one, is turned, and leans back by `depth`."""
    detector = detectors.Detector(1e-4, 1.2e-4, max_shape=SHAPE)
    corners = detector.get_pixel_corners().copy()
    lower = corners[SHAPE[0] // 2 :]
    lower[..., 1] += 7e-4 + 0.02 * lower[..., 2]
    lower[..., 0] = depth * lower[..., 1]
    detector.set_pixel_corners(corners)
    detector.mask = RANDOM.random(SHAPE) < 0.05
    return detector


def with_files() -> Iterator[str]:
    yield in_file("table_of_spline", detectors.FReLoN(splinefile=write_spline("other.spline")))
    yield save("table_flipped", detectors.NexusDetector("table_of_spline.h5", orientation=1))
    yield in_file("table_of_modules", two_modules(0))
    yield in_file("table_in_depth", two_modules(0.2))
    yield edited("table_in_depth.poni", "table_v1", "Detector: table_in_depth.h5")
    yield in_file("table_of_hexagons", detectors.Pixirad1())
    yield in_file("file_without_table", detectors.Pilatus200k(orientation=2))
    yield edited("file_without_table.poni", "file_v1", "Detector: file_without_table.h5")
    shifted = detectors.Detector(1e-4, 1e-4, max_shape=SHAPE)
    shifted.set_dx(RANDOM.uniform(-0.1, 0.1, SHAPE))
    shifted.set_dy(RANDOM.uniform(-0.1, 0.1, SHAPE))
    shifted.darkcurrent = RANDOM.uniform(0, 20, SHAPE).astype("f4")
    shifted.flatfield = RANDOM.uniform(0.5, 1.5, SHAPE).astype("f4")
    shifted.dummy, shifted.delta_dummy = 150, 3
    yield in_file("table_with_dark_and_flat", shifted)
    holed = two_modules(0)
    holed.get_pixel_corners()[30:40, 50:90] = np.nan
    yield in_file("table_with_holes", holed)


def uneven() -> Iterator[str]:
    for name in UNEVEN:
        yield save(name, detectors.detector_factory(name))
    yield save("Cirpad", detectors.Cirpad())
    yield save("ImXPad_flipped", detectors.ImXPadS140(orientation=2))
    yield save("Xpad_flipped", detectors.Xpad_flat(orientation=1))
    yield save("Jungfrau_flipped", detectors.Jungfrau(max_shape=(512, 800), orientation=4))
    yield save("Aarhus_binned", detectors.Aarhus(), binning=[5, 20])
    yield save("Rapid_binned", detectors.Rapid(radius=0.15), binning=10)


def binned() -> Iterator[str]:
    for name in ("Eiger4M", "Titan", "ADSC_Q315", "Pixium", "Perkin", "Rayonix133", "RayonixMx300"):
        detector = detectors.detector_factory(name)
        detector.binning = 4 if name != "Eiger4M" else (11, 10)
        yield save(f"{name}_binned", detector)
    for name in ("RayonixSx165", "RayonixMx225", "RayonixMx325", "Dexela2923"):
        yield save(f"{name}_thrice", detectors.detector_factory(name), binning=3)
    yield save("family", detectors.Eiger2CdTe(max_shape=(600, 1100)))
    yield save("generic_binned", detectors.Detector(1e-4, 1e-4, max_shape=SHAPE), binning=2)


def describe(poni: str) -> dict[str, Any]:
    """By the calls that pyFAI's integration makes."""
    integrator = pyFAI.load(poni)
    detector = integrator.detector
    height, width = detector.shape
    rows = np.r_[0, height - 1, RANDOM.integers(height, size=200)]
    columns = np.r_[width - 1, 0, RANDOM.integers(width, size=200)]
    # Its integration misplaces a flipped spline, but its calibration, which takes points, does not.
    takes_grid = height * width < 2e6 and "flipped_spline" not in poni

    def locate(down: int, along: int, is_centre: bool) -> Any:
        if takes_grid:
            grid = np.indices(np.add(detector.shape, not is_centre), float)
            found = detector.calc_cartesian_positions(*grid, center=is_centre)
            found = [p if p is None else p[rows + down, columns + along] for p in found]
        else:
            indices = (rows + down).astype(float), (columns + along).astype(float)
            # A spline would answer for corners with what it has kept of centres.
            fresh = detector if detector.spline is None else pyFAI.load(poni).detector
            found = fresh.calc_cartesian_positions(*indices, center=is_centre)
        return np.stack([0 * found[0] if p is None else p for p in found], -1)

    points = [locate(0, 0, True)]
    if detector.IS_CONTIGUOUS:
        points += [locate(down, along, False) for down, along in ((0, 0), (1, 0), (1, 1), (0, 1))]
    elif detector.CORNERS == 4:
        corners = detector.get_pixel_corners()[rows, columns]
        points += [corners[:, corner][:, (1, 2, 0)] for corner in range(4)]
    places = np.stack(points, 1) - (integrator.poni1, integrator.poni2, 0)
    placed = np.isfinite(places).all((1, 2))
    mask = np.zeros(detector.shape, "i1") if detector.mask is None else detector.mask
    return {
        "poni": poni,
        "shape": detector.shape,
        "pixel": (detector.pixel1, detector.pixel2),
        "mask_crc": zlib.crc32(mask.tobytes()),
        "pixels": np.column_stack([rows, columns])[placed].tolist(),
        "places": places[placed].tolist(),
    }


def write_places() -> None:
    registry = {k: v for k, v in detectors.Detector.registry.items() if k != "detector"}
    named = [save(kind.__name__, kind()) for kind in dict.fromkeys(registry.values())]
    others = [*uneven(), *binned(), *with_splines(), *with_offsets(), *with_files()]
    for orientation in (1, 2, 4):
        detector = detectors.Detector(splinefile="taper.spline", orientation=orientation)
        others.append(save(f"flipped_spline{orientation}", detector))
    found = {
        "aliases": {alias: kind.__name__ for alias, kind in registry.items()},
        "detectors": [describe(poni) for poni in dict.fromkeys(named + others)],
    }
    Path("places.json").write_text(json.dumps(found))


def integrate(poni: str, flags: str) -> dict[str, Any]:
    line = f"asterism integrate -i frame.npy --poni {poni} --unit 2th_deg --quiet -o out.h5 {flags}"
    Path("out.h5").unlink(missing_ok=True)
    subprocess.run(line.split(), check=True)
    with h5py.File("out.h5") as file:
        return {k: np.squeeze(v[()]) for k, v in file["entry_0000/integrate/results"].items()}


def compare_curves(poni: str) -> Iterator[tuple[str, float]]:
    """The greatest relative errors, of a frame with sharp rings that vary round the beam."""
    integrator = pyFAI.load(poni)
    angle, chi = (integrator.center_array(unit=unit) for unit in ("2th_rad", "chi_rad"))
    phase = 25 * np.nan_to_num(angle) / np.nanmax(angle)
    frame = (100 + 900 * np.sin(phase) ** 8) * (1.5 + np.sin(np.nan_to_num(chi)))
    np.save("frame.npy", frame := frame.astype("f4"))
    # pyFAI cannot split hexagons fully.
    for split in ("no", "bbox", "full")[: 3 if integrator.detector.CORNERS == 4 else 2]:
        settings = {"unit": "2th_deg", "method": (split, "csr", "cython")}
        theirs = integrator.integrate1d(frame, 100, **settings, polarization_factor=0.9)
        ours = integrate(poni, f"--npt 100 --split {split} --polarization 0.9")
        yield f"{split}, radial", np.abs(ours["radial"] - theirs.radial).max() / theirs.radial[-1]
        # The pixel that holds the beam is shared out otherwise.
        kept = (np.arange(100) > (1 if split == "full" else -1)) & (theirs.count > 0)
        if split == "no":
            # Single precision takes a few centres across the edge of a bin.
            yield "share of pixels moved", np.abs(ours["count"] - theirs.count).sum() / frame.size
            kept &= ours["count"] == theirs.count
            assert kept.sum() > 10
        yield split, np.abs(ours["data"][kept] / theirs.intensity[kept] - 1).max()
    theirs = integrator.integrate2d(frame, 30, 12, unit="2th_deg", method=("bbox", "csr", "cython"))
    ours = integrate(poni, "--npt 30 --npt-azim 12")
    kept = theirs.count > 1
    yield "cake", np.abs(ours["data"][kept] / theirs.intensity[kept] - 1).max()


def check_curves(with_large: bool) -> None:
    ponis = [*with_splines(), *with_offsets(), *with_files(), *uneven()]
    ponis += [save(name, detectors.detector_factory(name)) for name in LARGE if with_large]
    failed = []
    for poni in ponis:
        errors = dict(compare_curves(poni))
        print(poni, *(f"{what}: {error:.1e}" for what, error in errors.items()), sep="; ")
        failed += [f"{poni}, {what}" for what, error in errors.items() if not error < 1e-3]
    sys.exit(f"these differ from pyFAI's: {failed}" if failed else None)


if __name__ == "__main__":
    logging.disable(logging.ERROR)
    if sys.argv[1] == "places":
        write_places()
    else:
        check_curves("large" in sys.argv)
