"""A tensor stays on its device, and the result is of its kind."""

import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import asterism


@pytest.fixture(params=["torch-cpu", "torch-cuda", "cupy"])
def kind(request):
    if request.param == "cupy":
        cupy = pytest.importorskip("cupy")
        return SimpleNamespace(
            put=cupy.asarray,
            get=cupy.asnumpy,
            holds=lambda value: isinstance(value, cupy.ndarray),
            is_gpu=True,
        )
    torch = pytest.importorskip("torch")
    device = request.param.removeprefix("torch-")
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("there is no GPU")
    return SimpleNamespace(
        put=lambda values: torch.tensor(np.asarray(values), device=device),
        get=lambda tensor: tensor.cpu().numpy(),
        holds=lambda value: isinstance(value, torch.Tensor) and value.device.type == device,
        is_gpu=device == "cuda",
    )


def test_scans(kind, scan, assert_close):
    keywords = {name: kind.put(value) for name, value in scan.keywords.items()}
    result = asterism.backproject(kind.put(scan.views), report="report.json", **keywords)
    assert kind.holds(result.values)
    assert_close(kind.get(result.values), scan.slices, 1e-4)
    if kind.is_gpu:
        tasks = json.loads(Path("report.json").read_text())["tasks"]
        assert {task["device"] for task in tasks} == {"cuda"}

    out = kind.put(np.zeros((64, 64, 8), np.float32)).swapaxes(0, 2)
    assert asterism.sart(kind.put(scan.views), out=out, **keywords).values is out
    assert_close(kind.get(out), asterism.sart(scan.views, **scan.keywords).values, 1e-3)


@pytest.mark.parametrize("sinogram", [False, True])
def test_a_scan_is_checked_wherever_it_is(kind, scan, assert_close, caplog, sinogram):
    flat, dark = (scan.keywords[name].mean(axis=0) for name in ("flats", "darks"))
    lines = -np.log((scan.views - dark) / (flat - dark))
    lines[37] = 0
    lines = lines.swapaxes(0, 1) if sinogram else lines
    given = {"line_integrals": True, "angles": scan.keywords["angles"], "sinogram": sinogram}
    result = asterism.sart(kind.put(lines), **given)
    assert "are left out: numbers 37" in caplog.text
    assert result.center == pytest.approx(33.5, abs=0.1)
    assert_close(kind.get(result.values), asterism.sart(lines, **given).values, 1e-3)


def test_frames(kind, frames, assert_close):
    values = kind.put(frames.values.astype(np.int32))
    integrator = asterism.Integrator(frames.poni, npt=20)
    for curves in (asterism.integrate(values, poni=frames.poni, npt=20), integrator(values)):
        assert all(map(kind.holds, (curves.radial, curves.intensity, curves.sigma)))
        assert_close(kind.get(curves.intensity), frames.intensity)
    volume = asterism.regrid(values, poni=frames.poni, angle_step=3, shape=32)
    assert kind.holds(volume.counts)
    assert_close(kind.get(volume.values), frames.volume, 1e-3)


def test_particles(kind, particles, assert_close):
    images = kind.put(particles.images)
    columns = {name: kind.put(column) for name, column in particles.columns.items()}
    for given in (
        {"particles": columns, "optics": particles.optics},
        {"particles": particles.tables},
    ):
        result = asterism.reconstruct_fourier(images, **given)
        assert kind.holds(result.values)
        assert_close(kind.get(result.values), particles.map, 1e-4)
    assert asterism.fsc(result.values, particles.map).correlation > 0.999999


def test_work_on_the_callers_stream_is_waited_for(scan, assert_close):
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("there is no GPU")
    views = torch.tensor(scan.views.astype(np.float32), device="cuda")
    late = torch.zeros_like(views)
    asterism.backproject(views, **scan.keywords)
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(1 << 29)
        late.copy_(views)
        assert_close(asterism.backproject(late, **scan.keywords).values.cpu(), scan.slices, 1e-4)


def test_a_gradient_is_not_dropped_silently():
    torch = pytest.importorskip("torch")
    with pytest.raises(ValueError, match="`input` requires a gradient"):
        asterism.backproject(torch.ones((4, 4, 4), requires_grad=True))
