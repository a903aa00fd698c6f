"""Merging, medians, variances, wavelengths, pyFAI's settings and following, from Python."""

import json
import os
import signal
import threading
import time
from pathlib import Path

import h5py
import numpy as np
import pytest

import asterism

NEAR = {"distance": 0.05, "poni": (0.002, 0.003), "pixel": 1e-4, "wavelength": 1e-10}
FAR = NEAR | {"distance": 0.08, "pixel": 2e-4}
BINS = {"npt": 12, "radial_range": (0.5, 3)}
FRAMES = np.random.default_rng(1).poisson(50, (3, 40, 60)).astype(np.uint16)


def test_merging_weighs_by_solid_angle(assert_close):
    # Both frames see the same intensity for each steradian.
    def frame(poni, shape):
        rows, columns = (np.indices(shape) + 0.5) * poni["pixel"]
        rays = np.hypot(np.hypot(rows - 0.002, columns - 0.003), poni["distance"])
        return 1e7 * poni["pixel"] ** 2 * poni["distance"] / rays**3

    frames = [frame(NEAR, (40, 60)), 3 * frame(FAR, (30, 20))]
    masks = [np.zeros((40, 60), bool), np.zeros((30, 20), bool)]
    frames[1][4, 4], masks[1][4, 4] = 1e6, True
    merged = asterism.integrate(frames, poni=[NEAR, FAR], mask=masks, monitor=[1, 3], **BINS)
    assert merged.intensity.shape == (12,)
    assert_close(merged.intensity, np.full(12, 1e7))

    stack = np.stack([frame(NEAR, (40, 60)), frame(FAR, (40, 60))])
    assert_close(asterism.integrate(stack, poni=[NEAR, FAR], **BINS).intensity, np.full(12, 1e7))
    with pytest.raises(ValueError, match="`dark` is given 3 times"):
        asterism.integrate(list(stack), poni=[NEAR, FAR], dark=[stack[0]] * 3)


def test_median_variance_and_wavelengths(assert_close):
    plain = {"split": "no", "no_solid_angle": True, "npt": 1, "radial_range": (0, 99)}
    medians = asterism.integrate(FRAMES, poni=NEAR, median=True, **plain)
    assert_close(medians.intensity[:, 0], np.median(FRAMES, (1, 2)))

    variance = np.random.default_rng(2).random(FRAMES.shape)
    sigma = np.sqrt(variance.sum((1, 2)))[:, None] / 2400
    assert_close(asterism.integrate(FRAMES, poni=NEAR, variance=variance, **plain).sigma, sigma)
    with asterism.Integrator(NEAR, **plain) as integrator:
        assert_close(integrator(FRAMES, variance=variance).sigma, sigma)
        assert_close(integrator(FRAMES, variance=variance[1]).sigma, sigma[[1, 1, 1]])
        assert_close(integrator(FRAMES[0]).sigma, [np.sqrt(FRAMES[0].sum()) / 2400])
        with pytest.raises(ValueError, match="`variance` has 2 images"):
            integrator(FRAMES, variance=variance[:2])

    energies = [12, 13, 14.5]
    scan = asterism.integrate(FRAMES, poni=NEAR, energies=energies, log_radial=True, **BINS)
    for frame, energy, found in zip(FRAMES, energies, scan.intensity, strict=True):
        own = asterism.integrate(frame, poni=NEAR, energy=energy, log_radial=True, **BINS)
        assert_close(found, own.intensity)


def test_keywords_override_pyfais_settings(assert_close):
    poni = {"dist": 0.05, "poni1": 0.002, "poni2": 0.003, "rot1": 0, "rot2": 0, "rot3": 0}
    poni |= {"detector": "Detector", "detector_config": {"pixel1": 1e-4, "pixel2": 1e-4}}
    settings = {"version": 5, "poni": poni, "nbpt_rad": 7, "unit": "r_mm"}
    Path("settings.json").write_text(json.dumps(settings))
    curves = asterism.integrate(FRAMES, config="settings.json")
    assert curves.unit == "r_mm"
    expected = asterism.integrate(FRAMES, poni=NEAR, npt=7, unit="r_mm")
    assert_close(curves.intensity, expected.intensity)
    with asterism.Integrator(config="settings.json") as integrator:
        assert_close(integrator(FRAMES).intensity, expected.intensity)
    Path("median.json").write_text(json.dumps(settings | {"integrator_method": "medfilt1d_ng"}))
    means = asterism.integrate(FRAMES, config="median.json", median=False)
    assert_close(means.intensity, expected.intensity)
    other = asterism.integrate(FRAMES, config="settings.json", poni=FAR, npt=9)
    assert_close(other.radial, asterism.integrate(FRAMES, poni=FAR, npt=9, unit="r_mm").radial)


def test_ctrl_c_ends_following_and_keeps_the_curves(assert_close):
    def write_scan():
        for number, frame in enumerate(FRAMES):
            np.save(f"frame{number}.npy", frame)
            while number == 0 and not Path("live.h5").exists():
                time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    writer = threading.Thread(target=write_scan, daemon=True)
    writer.start()
    with pytest.raises(KeyboardInterrupt):
        asterism.integrate("frame*.npy", poni=NEAR, follow=True, output="live.h5", **BINS)
    writer.join()
    with h5py.File("live.h5") as file:
        found = file["entry_0000/integrate/results/data"][()]
    assert_close(found, asterism.integrate(FRAMES, poni=NEAR, **BINS).intensity)
