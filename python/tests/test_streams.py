"""Batches give what the whole input gives."""

from pathlib import Path

import h5py
import numpy as np
import pytest

import asterism


def test_fourier_stream(particles, assert_close):
    with asterism.FourierStream(optics=particles.optics) as stream:
        for part in (slice(0, 1), slice(1, 1), slice(1, 300)):
            columns = {name: column[part] for name, column in particles.columns.items()}
            stream.add(particles.images[part], columns)
    assert_close(stream.result.values, particles.map)


def test_backproject_stream_goes_on_after_a_refused_batch(scan, assert_close):
    with asterism.BackprojectStream(90, **scan.keywords) as stream:
        stream.add(scan.views[60:], first=60)
        with pytest.raises(ValueError, match="expected"):
            stream.add(scan.views[:2, :, 1:], first=0)
        stream.add(scan.views[0], first=0)
        with pytest.raises(ValueError, match="view 1 has come 0 times"):
            stream.finish()
        stream.add(scan.views[1:60])
    assert_close(stream.result.values, scan.slices)
    with pytest.raises(ValueError, match="has finished"):
        stream.add(scan.views)


def test_an_exception_leaves_no_output(scan):
    stream = asterism.BackprojectStream(90, output="out.mrc", **scan.keywords)
    with pytest.raises(KeyError), stream:
        stream.add(scan.views)
        raise KeyError
    assert not list(Path().iterdir())


def test_an_open_stream_keeps_its_workers(frames):
    with asterism.Integrator(frames.poni) as integrator:
        integrator(frames.values)
        with pytest.raises(ValueError, match="still uses the present workers"):
            asterism.Runtime(cpu_workers=1)
    with asterism.Runtime(cpu_workers=1):
        assert asterism.integrate(frames.values, poni=frames.poni).frames == 12


def test_regrid_stream(frames, assert_close):
    stream = asterism.RegridStream(poni=frames.poni, angle_step=3, shape=32)
    stream.add(frames.values[0], 0)
    with pytest.raises(ValueError, match="`angles` has 1 values; expected one for each of 11"):
        stream.add(frames.values[1:], 3)
    stream.add(frames.values[1:], 3 * np.arange(1, 12))
    assert_close(stream.finish().values, frames.volume)


def test_integrator(frames, assert_close):
    with asterism.Integrator(frames.poni, shape=(48, 48), npt=20) as integrator:
        curves = [integrator(frame) for frame in frames.values]
        assert_close([curve.intensity for curve in curves], frames.intensity)
        assert_close([curve.sigma for curve in curves], frames.sigma)
        assert_close(curves[5].radial, frames.radial)

        out = np.empty((12, 20), np.float32)
        halved = integrator(frames.values.astype(np.float32), np.full(12, 2), out=out)
        assert halved.intensity is out
        assert_close(2 * out, frames.intensity)

        with pytest.raises(ValueError, match=r"shape \(48, 47\); expected images of \(48, 48\)"):
            integrator(frames.values[0, :, 1:])
        with h5py.File("own.h5", "w") as file:
            stack = file.create_dataset("frames", data=frames.values)
            assert_close(integrator(stack).intensity, frames.intensity)
