"""Detectors that are no even grid, named in a dict. Each is made to equal an even one."""

from pathlib import Path

import h5py
import numpy as np
import pytest

import asterism

PLACE = {"distance": 0.05, "poni": (2e-3, 3e-3), "rotation": (0.1, 0, 0), "wavelength": 1e-10}
FRAME = np.random.default_rng(3).uniform(1, 100, (40, 60)).astype("f4")


def curve(**detector):
    return asterism.integrate(FRAME, poni=PLACE | detector, npt=20).intensity


def write_spline(rows, columns, shift):
    knots = "0 " * 4 + f"{columns} " * 4 + "0 " * 4 + f"{rows} " * 4
    shifts = "".join(f"{axis}-DISTORTION\n8 8\n{knots}\n{f'{shift} ' * 16}\n" for axis in "XY")
    sizes = "GRID SPACING, X-PIXEL SIZE, Y-PIXEL SIZE\n2500 100 100\n"
    Path("a.spline").write_text(f"VALID REGION\n0 0 {columns} {rows}\n{sizes}{shifts}")
    return Path("a.spline")


def test_a_spline_moves_the_pixels(assert_close):
    assert_close(curve(spline=write_spline(40, 60, 5)), curve(pixel=1e-4, poni=(1.5e-3, 2.5e-3)))
    assert_close(curve(spline=str(write_spline(80, 120, 0)), binning=(2, 2)), curve(pixel=2e-4))
    with pytest.raises(ValueError, match=r"spline gone\.spline, which is missing"):
        curve(spline="gone.spline")
    with pytest.raises(ValueError, match="the binning of `poni` is 0"):
        curve(spline="a.spline", binning=(0, 1))


def test_offset_files_move_the_pixels(assert_close):
    np.save("x.npy", np.full(FRAME.shape, 50.0))
    np.save("y.npy", np.full(FRAME.shape, -100.0))
    files = {"x_offset_file": "x.npy", "y_offset_file": Path("y.npy")}
    moved = curve(detector="Pilatus", shape=FRAME.shape, **files)
    assert_close(moved, curve(pixel=172e-6, poni=(2e-3 - 172e-6, 3e-3 + 86e-6)))


def test_a_table_of_corners_has_its_own_orientation(assert_close):
    rows, columns = np.indices(FRAME.shape)[..., None] + [[[[0, 1, 1, 0]]], [[[0, 0, 1, 1]]]]
    with h5py.File("a.h5", "w") as file:
        group = file.create_group("entry/pyFAI/detector")
        group.attrs["NX_class"] = "NXdetector"
        group["pixel_corners"] = np.stack([0 * rows, 1e-4 * rows, 2e-4 * columns], -1)
        group["orientation"] = 2
    even = {"pixel": (1e-4, 2e-4)}
    assert_close(curve(detector_file="a.h5"), curve(**even, orientation=2), 1e-4)
    assert_close(curve(detector="a.h5", orientation=3), curve(**even), 1e-4)


def test_a_wide_cylinder_is_nearly_flat(assert_close):
    cylinder = {"detector": "Rapid", "shape": FRAME.shape}
    assert_close(curve(**cylinder, radius=1e5), curve(pixel=1e-4), 1e-4)
    assert not np.allclose(curve(**cylinder), curve(pixel=1e-4), rtol=1e-3)
