"""The tests run against the installed package. Their data come from its own command."""

import os
import shlex
import signal
import subprocess
import sys
import textwrap
from pathlib import Path
from types import SimpleNamespace

import h5py
import hdf5plugin  # noqa: F401  (registers the filter of the simulated frames)
import mrcfile
import numpy as np
import pytest
import starfile

# StarPU's workers spin, and some tests start further processes.
os.environ.setdefault("STARPU_NCPU", "2")
os.environ["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
# A shell starts its background jobs with SIGINT ignored, and the tests of Ctrl-C would never end.
signal.signal(signal.SIGINT, signal.default_int_handler)


def run_command(line, folder=None):
    words = shlex.split(line)
    outcome = subprocess.run(words, cwd=folder, capture_output=True, text=True, check=False)
    assert outcome.returncode == 0, outcome.stderr
    return outcome.stdout


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    torch = pytest.importorskip("torch")
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("there is no GPU")
    return request.param


@pytest.fixture(scope="session")
def command():
    return run_command


@pytest.fixture(scope="session")
def python():
    """Runs a script in a new interpreter, which must end well and silently. Returns its output."""

    def run(script, **variables):
        outcome = subprocess.run(
            [sys.executable, "-c", textwrap.dedent(script)],
            capture_output=True,
            text=True,
            timeout=120,
            env={**os.environ, **variables},
            check=False,
        )
        assert (outcome.returncode, outcome.stderr) == (0, ""), outcome.stderr
        return outcome.stdout

    return run


@pytest.fixture(scope="session")
def assert_close():
    """Devices differ in their order of summing, so this is relative to the largest value."""

    def check(found, expected, tolerance=1e-5):
        found, expected = np.asarray(found), np.asarray(expected)
        assert found.shape == expected.shape
        scale = np.nanmax(np.abs(expected))
        assert scale > 0
        np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance * scale)

    return check


@pytest.fixture(scope="session")
def scan(tmp_path_factory):
    """A raw scan, and the slices that the command makes of it."""
    folder = tmp_path_factory.mktemp("scan")
    path = folder / "scan.h5"
    run_command(f"asterism simulate scan --width 64 --height 8 --views 90 --center 33.5 -o {path}")
    run_command(f"asterism backproject -i {path} --center 33.5 -o {folder}/slices.mrc")
    with h5py.File(path) as file:
        views, flats, darks, angles = (
            file[f"exchange/{name}"][...] for name in ("data", "data_white", "data_dark", "theta")
        )
    return SimpleNamespace(
        path=path,
        views=views,
        keywords={"flats": flats, "darks": darks, "angles": angles, "center": 33.5},
        slices=mrcfile.read(folder / "slices.mrc"),
    )


@pytest.fixture(scope="session")
def particles(tmp_path_factory):
    """A RELION data set, the same as columns, and the map that the command makes of it."""
    folder = tmp_path_factory.mktemp("particles")
    path = folder / "particles.star"
    run_command(f"asterism simulate particles --count 300 --box 32 --noise 0.1 -o {path}")
    run_command(f"reconstruct_fourier -i {path} -o map.mrc", folder)
    tables = starfile.read(path)
    rows, optics = tables["particles"], tables["optics"].iloc[0]
    size = optics.rlnImagePixelSize
    return SimpleNamespace(
        folder=folder,
        path=path,
        tables=tables,
        images=mrcfile.read(folder / "particles.mrcs"),
        columns={
            "rot": rows.rlnAngleRot.to_numpy(),
            "tilt": rows.rlnAngleTilt.to_numpy(),
            "psi": rows.rlnAnglePsi.to_numpy(),
            "shift_x": rows.rlnOriginXAngst.to_numpy() / size,
            "shift_y": rows.rlnOriginYAngst.to_numpy() / size,
            "defocus_u": rows.rlnDefocusU.to_numpy(),
            "defocus_v": rows.rlnDefocusV.to_numpy(),
            "defocus_angle": rows.rlnDefocusAngle.to_numpy(),
        },
        optics={
            "kilovolts": optics.rlnVoltage,
            "cs_millimetres": optics.rlnSphericalAberration,
            "amplitude_contrast": optics.rlnAmplitudeContrast,
            "pixel_size": size,
        },
        map=mrcfile.read(folder / "map.mrc"),
    )


@pytest.fixture(scope="session")
def frames(tmp_path_factory):
    """Frames of a turning object, and the curves and the volume that the commands make of them."""
    folder = tmp_path_factory.mktemp("frames")
    path, poni = folder / "run_master.h5", folder / "run.poni"
    run_command(
        "asterism simulate frames --sample object --shape 48,48 --count 12 --angle-step 3 "
        f"--counts 5 -o {path}"
    )
    given = f"-i {path} --poni {poni}"
    run_command(f"asterism integrate {given} --npt 20 -o {folder}/curve-%d.dat")
    run_command(f"asterism regrid {given} --angle-step 3 --shape 32 -o {folder}/volume.npy")
    with h5py.File(path) as file:
        values = np.concatenate([each[...] for each in file["entry/data"].values()])
    radial, intensity, sigma = np.transpose(
        [np.loadtxt(folder / f"curve-{i}.dat") for i in range(12)], (2, 0, 1)
    )
    return SimpleNamespace(
        path=path,
        poni=poni,
        values=values,
        radial=radial[0],
        intensity=intensity,
        sigma=sigma,
        volume=np.load(folder / "volume.npy"),
    )
