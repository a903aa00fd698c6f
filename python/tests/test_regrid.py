"""Regridding beyond a cube about y: the keywords, and where the result says that its voxels are."""

import numpy as np
import pytest

import asterism

ANGLES = 15 + 0.01 * np.arange(12)
ARM = {
    "distance": 1.0,
    "beam": (20, 24),
    "pixel_size": 55e-6,
    "wavelength": 1.5,
    "arm": [("x-", 30)],
    "axis": "x-",
    "angle_step": 0.01,
}


def test_a_bright_pixel_on_an_arm_lands_on_its_q():
    frames = np.zeros((12, 48, 40), np.float32)
    frames[0, 24, 20] = 1
    volume = asterism.regrid(frames, angles=ANGLES, empty=0, **ARM)
    assert volume.samples == frames.size * 7**3
    assert volume.values.shape == volume.shape == (len(volume.qz), len(volume.qy), len(volume.qx))
    # The sample stands at half the scattering angle, so q is along its y.
    signal = volume.values * volume.counts
    grid = np.meshgrid(volume.qz, volume.qy, volume.qx, indexing="ij")
    found = [np.average(q, weights=signal) for q in grid]
    length = 4 * np.pi * np.sin(np.radians(15)) / 1.5
    assert found == pytest.approx([0, length, 0], abs=0.1 * (volume.qx[1] - volume.qx[0]))


def test_corrections_undo_what_they_describe(assert_close):
    random = np.random.default_rng(1)
    dark, flat = random.uniform(1, 2, (2, 48, 40)).astype(np.float32)
    monitor = random.uniform(1, 9, 12)
    frames = (5 * flat * monitor[:, None, None] + dark).astype(np.float32)
    volume = asterism.regrid(frames, angles=ANGLES, dark=dark, flat=flat, monitor=monitor, **ARM)
    assert volume.values[volume.counts > 0] == pytest.approx(5, rel=1e-5)

    center = [q[len(q) // 2] for q in (volume.qx, volume.qy, volume.qz)]
    with asterism.RegridStream(
        center=center, shape=volume.shape, dark=dark, flat=flat, **ARM
    ) as stream:
        stream.add(frames[0], ANGLES[0], monitor[0])
        with pytest.raises(ValueError, match="others have none"):
            stream.add(frames[1:], ANGLES[1:])
        with pytest.raises(ValueError, match="`monitor` has 12 values"):
            stream.add(frames[1:], ANGLES[1:], monitor)
        stream.add(frames[1:], ANGLES[1:], monitor[1:])
    assert_close(stream.result.values, volume.values)
    assert_close(stream.result.qy, volume.qy)


def test_the_box_and_the_axis_in_each_spelling(frames):
    given = {"poni": frames.poni, "angle_step": 3}
    volume = asterism.regrid(frames.values, shape=(8, 20, 30), axis=(0, -2, 0), **given)
    assert np.array_equal(volume.counts == 0, np.isnan(frames.volume[12:20, 6:26, 1:31]))
    step = volume.qx[1] - volume.qx[0]
    for size, steps in ((2 * step, [2, 2, 2]), (step * np.array([1, 2, 3]), [1, 2, 3])):
        plan = asterism.regrid(frames.values, voxel_size=size, center="auto", dry_run=True, **given)
        found = [(q[1] - q[0]) / step for q in (plan.qx, plan.qy, plan.qz)]
        assert found == pytest.approx(steps)
    unlabelled = {"distance": 1, "beam": (9, 9), "pixel_size": 1e-4, "angle_step": 3}
    assert asterism.regrid(frames.values, shape=4, **unlabelled).qx is None


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"shape": (8, 8)}, "`shape` is .*expected 3 numbers"),
        ({"shape": (8, 0, 8)}, "`shape` is 0"),
        ({"center": 1.0}, "`center` is 1.0"),
        ({"axis": "y"}, "`axis` is 'y'"),
        ({"arm": 30}, "`arm` is 30"),
        ({"arm": [("x", 30)]}, "`arm` is 'x:30.0'"),
        ({"wavelength": None}, "`wavelength` or `energy`"),
    ],
)
def test_refusals_name_the_keyword(keywords, message):
    with pytest.raises((TypeError, ValueError), match=message):
        asterism.regrid(np.ones((12, 8, 8), np.float32), angles=ANGLES, **{**ARM, **keywords})
