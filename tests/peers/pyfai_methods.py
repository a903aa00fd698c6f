"""Compares one of `asterism integrate`'s methods with pyFAI's: pyfai_methods.py NAME."""

import json
import subprocess
import sys
from pathlib import Path

import fabio
import h5py
import numpy as np
import pyFAI
from pyFAI.integrator.azimuthal import AzimuthalIntegrator
from pyFAI.multi_geometry import MultiGeometry
from pyFAI.worker import Worker

RANDOM = np.random.default_rng(4)
FULL = ("full", "csr", "cython")


def set_up(name, shape=(120, 140), pixel=2e-4, distance=0.1, rot2=0.2):
    detector = pyFAI.detectors.Detector(pixel, pixel, max_shape=shape)
    ai = AzimuthalIntegrator(distance, 0.01, 0.012, 0.02, rot2, 0, detector=detector)
    ai.wavelength = 1e-10
    ai.save(f"{name}.poni")
    rings = 500 + 300 * np.cos(ai.center_array(unit="q_nm^-1"))
    frame = RANDOM.poisson(rings * ai.solidAngleArray()).astype(np.float32)
    np.save(f"{name}.npy", frame)
    return ai, frame


def run(flags):
    line = ["asterism", "integrate", "--strict", "-o", "out.h5", *flags.split()]
    return subprocess.run(line, capture_output=True, text=True)


def ours(flags):
    done = run(flags)
    assert done.returncode == 0, done.stderr
    with h5py.File("out.h5") as file:
        return {key: value[()] for key, value in file["entry_0000/integrate/results"].items()}


def compare(found, theirs, tolerance=2e-4, inner=np.s_[...], has_sigma=True):
    np.testing.assert_allclose(found["radial"], theirs.radial, 1e-5)
    np.testing.assert_allclose(found["data"][0][inner], theirs.intensity[inner], tolerance)
    if has_sigma:
        np.testing.assert_allclose(found["data_errors"][0][inner], theirs.sigma[inner], tolerance)


def merging():
    ais, frames = zip(set_up("a"), set_up("b", (90, 200), 1.5e-4, 0.13, 0.33), strict=True)
    Path("monitors.txt").write_text("2 3\n")
    flags = "-i a.npy b.npy --poni a.poni --poni b.poni --monitor monitors.txt -P 0.9 -n 60"
    options = {"polarization_factor": 0.9, "normalization_factor": [2, 3], "error_model": "poisson"}
    # pyFAI's end bins take pixels from outside the range.
    theirs = MultiGeometry(ais, "q_nm^-1").integrate1d(frames, 60, method=FULL, **options)
    compare(ours(f"{flags} --split full"), theirs, inner=np.s_[2:-2])
    method = ("no", "csr", "cython")
    theirs = MultiGeometry(ais, "q_nm^-1").integrate2d(frames, 60, 9, method=method, **options)
    found = ours(f"{flags} --split no --npt-azim 9")
    np.testing.assert_allclose(found["chi"], theirs.azimuthal, 1e-5)
    # A pixel on an edge may fall to either side.
    assert np.mean(np.isclose(found["data"][0], theirs.intensity, 1e-5)) > 0.98


def median():
    ai, frame = set_up("a")
    frame[::7, ::5] *= 50
    np.save("a.npy", frame)
    for split in ("no", "bbox", "full"):
        theirs = ai.medfilt1d_ng(frame, 80, method=(split, "csr", "cython"))
        found = ours(f"-i a.npy --poni a.poni -n 80 --median --split {split}")
        # Rounded shares may tip a median to the next value.
        compare(found, theirs, 2e-3, has_sigma=False)
        assert np.mean(np.isclose(found["data"][0], theirs.intensity, 1e-6)) > 0.95


def variance():
    ai, frame = set_up("a")
    given = RANDOM.uniform(1e-3, 2e-3, frame.shape)
    np.save("v.npy", given)
    theirs = ai.integrate1d(frame, 80, variance=given, method=FULL)
    compare(ours("-i a.npy --poni a.poni -n 80 --split full --variance v.npy"), theirs)


def logarithm():
    ai, frame = set_up("a")
    theirs = ai.integrate1d(frame, 50, unit="log(q.nm)_None", method=("no", "csr", "cython"))
    found = ours("-i a.npy --poni a.poni -n 50 --split no --log-radial")
    np.testing.assert_allclose(np.log(found["radial"]), theirs.radial, 1e-5)
    np.testing.assert_allclose(found["data"][0], theirs.intensity, 1e-3)


def config():
    ai, frame = set_up("a")
    Path("setup").mkdir()
    for name, image in {
        "mask": RANDOM.random(frame.shape) < 0.1,
        "dark1": RANDOM.uniform(1, 9, frame.shape),
        "dark2": RANDOM.uniform(1, 9, frame.shape),
        "flat": RANDOM.uniform(0.9, 1.1, frame.shape),
    }.items():
        fabio.edfimage.EdfImage(image.astype(np.float32)).write(f"setup/{name}.edf")
    plain = json.loads(Worker(ai, shapeOut=(1, 70), unit="2th_deg").get_json_config())
    files = {"mask_file": "setup/mask.edf", "flat_field": "setup/flat.edf"}
    files["dark_current"] = ["setup/dark1.edf", "setup/dark2.edf"]
    none = ["no", "csr", "cython"]
    older = {key: plain["poni"][key] for key in plain["poni"] if key != "poni_version"}
    older |= {"application": "pyfai-integrate", "version": 3, "nbpt_rad": 70, "unit": "q_A^-1"}
    older |= {"method": FULL, "do_dark": False, "do_mask": True, "do_poisson": True, **files}
    for settings in (
        plain | files | {"polarization_description": [0.9, 0], "normalization_factor": 3},
        plain | {"method": FULL, "correct_solid_angle": False, "val_dummy": 500, "delta_dummy": 2},
        plain | {"nbpt_azim": 8, "method": none, "error_model": "poisson", "val_dummy": -7},
        plain | {"azimuth_range": [-100, -80], "radial_range": [1, float("inf")], "method": none},
        plain | {"integrator_method": "medfilt1d_ng", "method": none},
        plain
        | {"integrator_method": "sigma_clip_ng", "method": none, "error_model": "poisson"}
        | {"extra_options": {"thres": 3, "max_iter": 2}},
        older | {"do_polarization": True, "polarization_factor": 0.5, "do_radial_range": False},
    ):
        print(settings)
        Path("config.json").write_text(json.dumps(settings))
        worker = Worker()
        worker.set_config(settings)
        worker.reconfig(frame.shape, sync=True)
        worker.output = "raw"
        theirs = worker.process(frame)
        compare(ours("-i a.npy --config config.json"), theirs, has_sigma=theirs.sigma is not None)

    oldest = {"poni": "../a.poni", "nbpt_rad": 9, "do_2D": False, "nbpt_azim": 360}
    Path("setup/old.json").write_text(json.dumps(oldest | {"mask_file": "mask.edf"}))
    expected = ours("-i a.npy --poni a.poni -n 1000 --unit 2th_deg -m setup/mask.edf")
    assert np.array_equal(ours("-n 1000 -i a.npy -j setup/old.json")["data"], expected["data"])
    other, _ = set_up("b", distance=0.2)
    assert ours("-i a.npy -j config.json --poni b.poni")["radial"][-1] < 0.9 * theirs.radial[-1]

    chosen = {"integrator_method": "medfilt1d_ng", "radial_range": [9, 15]}
    Path("config.json").write_text(json.dumps(plain | chosen))
    expected = ours("-i a.npy --poni a.poni -n 70 --unit 2th_deg --radial-range 9,15 --sigma-clip")
    assert np.array_equal(ours("-i a.npy -j config.json --sigma-clip")["data"], expected["data"])
    assert "give a --radial-range too" in run("-i a.npy -j config.json --unit r_mm").stderr
    assert ours("-i a.npy -j config.json --unit r_mm --radial-range 20,30")["radial"][0] > 20

    profile = {"integrator_method": "integrate_radial", "unit": "chi_deg", "nbpt_rad": 12}
    Path("config.json").write_text(json.dumps(plain | profile | {"method": none}))
    theirs = ai.integrate_radial(frame, 12, method=none)
    np.testing.assert_allclose(
        ours("-i a.npy -j config.json")["data"][0, :, 0], theirs.intensity, 1e-3
    )

    for name, settings in {
        "absorption": {"absorption": "a.edf"},
        "polarization_description": {"polarization_description": [0.9, 0.5]},
        "integrator_class": {"integrator_class": "FiberIntegrator"},
        "integrator_method": {"integrator_method": "medfilt1d_legacy"},
        "percentile": {"integrator_method": "medfilt1d_ng", "extra_options": {"percentile": 30}},
        "dark_variance": {"extra_options": {"dark_variance": "v.edf"}},
        "nbpt_rad": {"nbpt_rad": "many"},
        "version": {"version": 6},
    }.items():
        Path("config.json").write_text(json.dumps(plain | settings))
        done = run("-i a.npy -j config.json")
        assert done.returncode == 2 and name in done.stderr, (name, done.stderr)


globals()[sys.argv[1]]()
