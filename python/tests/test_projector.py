"""The Projector, `forward` and `solve`."""

import mrcfile
import numpy as np
import pytest

import asterism

CONE = {"geometry": "cone", "source_origin": 60, "origin_detector": 30, "detector_width": 1.5}


@pytest.fixture
def random():
    return np.random.default_rng(5)


@pytest.fixture
def projector():
    with asterism.Projector((6, 10, 12), views=9, detector=(14, 7), **CONE) as own:
        yield own


def test_the_transpose_is_exact(projector, random):
    assert projector.projection_shape == (9, 7, 14)
    x, y = random.random(projector.volume_shape), random.random(projector.projection_shape)
    assert projector(x).dtype == np.float32
    assert np.vdot(projector(x), y) == pytest.approx(np.vdot(x, projector.T(y)), rel=1e-5)


def test_it_equals_forward_and_the_command(projector, random, command, assert_close):
    x = random.random(projector.volume_shape, np.float32)
    mrcfile.write("x.mrc", x)
    flags = " ".join(f"--{name.replace('_', '-')} {value}" for name, value in CONE.items())
    command(f"asterism forward -i x.mrc --views 9 --detector 14,7 {flags} -o y.mrc")
    assert_close(projector(x), mrcfile.read("y.mrc"))
    views = asterism.forward(x, angles=np.arange(9) * 40, detector=(14, 7), **CONE)
    assert_close(views.values, projector(x))


def test_vectors_as_astra_has_them(projector, random, assert_close):
    turn = np.radians(np.arange(9) * 40)
    sine, cosine, zero = np.sin(turn), np.cos(turn), 0 * turn
    source, detector = (60 * sine, -60 * cosine, zero), (-30 * sine, 30 * cosine, zero)
    vectors = np.stack([*source, *detector, 1.5 * cosine, 1.5 * sine, zero, zero, zero, zero + 1.5])
    x = random.random(projector.volume_shape)
    with asterism.Projector(x.shape, geometry="cone_vec", vectors=vectors.T, detector=(14, 7)) as a:
        assert_close(a(x), projector(x))


def test_batches_and_out(projector, random, assert_close):
    x = random.random((2, 3, *projector.volume_shape))
    out = np.empty((2, 3, *projector.projection_shape), np.float32)
    assert projector(x, out=out) is out
    assert_close(out[1, 2], projector(x[1, 2]))
    assert projector.T(out).shape == x.shape


def test_refusals_name_the_keywords(projector):
    with pytest.raises(asterism.InputError, match="are 6 x 12 x 10; expected 6 x 10 x 12"):
        projector(np.ones((6, 12, 10)))
    with pytest.raises(asterism.InputError, match="`out` has the sides"):
        projector(np.ones((6, 10, 12)), out=np.ones((9, 7, 13), np.float32))
    with pytest.raises(asterism.InputError, match="needs `source_origin` and `origin_detector`"):
        asterism.Projector((4, 4, 4), geometry="cone")
    with pytest.raises(asterism.InputError, match="lies inside the volume"):
        asterism.Projector((4, 200, 200), **CONE)
    with pytest.raises(asterism.InputError, match="a projector still uses"):
        asterism.Runtime(cpu_workers=1)
    projector.close()
    with pytest.raises(asterism.InputError, match="closed"):
        projector(np.ones((6, 10, 12)))


def test_one_that_is_left_open_lets_python_end(python):
    script = """
        import numpy, asterism
        a = asterism.Projector((1, 8, 8))
        print(round(float(a(numpy.ones((8, 8)))[0, 0, 4])))
    """
    assert python(script) == "8\n"


def test_gradients(device, random, assert_close):
    import torch

    with asterism.Projector((3, 4, 5), views=4, **CONE) as a:
        x = torch.tensor(random.random(a.volume_shape), device=device, requires_grad=True)
        y = torch.tensor(random.random(a.projection_shape), device=device, requires_grad=True)
        # The operator is linear, so a long step has no error but that of single precision.
        accuracy = {"eps": 0.1, "atol": 1e-4, "rtol": 1e-4, "nondet_tol": 1e-5}
        assert torch.autograd.gradcheck(a, x, **accuracy)
        assert torch.autograd.gradcheck(a.T, y, **accuracy)
        assert torch.autograd.gradgradcheck(
            lambda values: a(values) ** 2, x, fast_mode=True, **accuracy
        )
        a(x).sum().backward()
        assert x.grad.device.type == device
        assert_close(x.grad.cpu(), a.T(np.ones(a.projection_shape)))
        assert a(x.bfloat16()).dtype == torch.bfloat16


def test_solve_equals_the_command(scan, command, assert_close):
    flags = "--center 33.5 --algorithm tv --iterations 5 --min 0"
    printed = command(f"asterism solve -i {scan.path} {flags} -o out.mrc")
    result = asterism.solve(scan.views, algorithm="tv", iterations=5, min=0, **scan.keywords)
    assert_close(result.values, mrcfile.read("out.mrc"), 1e-4)
    assert_close(result.residuals, np.array(printed.split()[1:], float), 1e-4)


def test_cones_from_tensor_to_tensor(device, assert_close):
    import torch

    z, y, x = np.mgrid[-8:8, -16:16, -16:16] + 0.5
    truth = torch.tensor(np.exp(-((x - 3) ** 2 + y**2 + 4 * z**2) / 40), device=device)
    views = asterism.forward(truth, views=90, **CONE).values
    given = {"line_integrals": True, "overall_angle": 360, "center": 16, **CONE}
    for function in (asterism.backproject, asterism.solve):
        values = function(views, **given).values
        assert values.device.type == device
        assert_close(values.cpu(), truth.cpu(), 0.05)
