"""What follows a cryo-EM map: `postprocess`, `mask`, `project` and the MapProjector."""

import mrcfile
import numpy as np
import pytest
import starfile

import asterism


@pytest.fixture(scope="module")
def halved(particles):
    noise = np.random.default_rng(2).normal(0, particles.images.std(), particles.images.shape)
    return asterism.reconstruct_fourier(
        particles.images + noise, particles=particles.tables, half_maps=True
    )


@pytest.fixture
def projector(particles):
    with asterism.MapProjector(32, particles.path) as own:
        yield own


def write_map(name, values, pixel_size):
    mrcfile.write(name, values, voxel_size=pixel_size)
    return name


def test_postprocess_equals_the_command(halved, command, assert_close):
    for number, half in enumerate(halved.halves, 1):
        write_map(f"a_half{number}.mrc", half, halved.pixel_size)
    printed = command("asterism postprocess -i a_half1.mrc --autob_lowres 16 -o sharp")
    for given in (halved, "a_half1.mrc"):
        result = asterism.postprocess(given, autob_lowres=16)
        assert_close(result.values, mrcfile.read("sharp.mrc"))
        assert_close(result.masked, mrcfile.read("sharp_masked.mrc"))
        assert_close(result.mask, mrcfile.read("sharp_automask.mrc"))
        assert f"B-factor: {result.b_factor:.1f}" in printed
    table = starfile.read("sharp.star")
    assert table["general"]["rlnFinalResolution"] == pytest.approx(result.fsc.resolution)
    assert_close(result.fsc.values, table["fsc"].rlnFourierShellCorrelationCorrected)


def test_postprocess_takes_a_mask_or_none(halved):
    sphere = asterism.mask(box_size=32).values
    masked = asterism.postprocess(*halved.halves, angpix=2, mask=sphere, bfactor=-20)
    assert masked.b_factor == -20
    np.testing.assert_array_equal(masked.masked, masked.values * sphere)
    plain = asterism.postprocess(halved, mask=False, bfactor=0)
    assert (plain.mask, plain.masked, plain.fsc.masked) == (None, None, None)
    assert plain.fsc.resolution == pytest.approx(halved.resolution)


def test_postprocess_refuses_by_keyword(halved, particles):
    with pytest.raises(asterism.InputError, match="give it with `angpix`"):
        asterism.postprocess(*halved.halves)
    with pytest.raises(asterism.InputError, match="`first` and `second` are the same map"):
        asterism.postprocess(halved.values, halved.values, angpix=2)
    with pytest.raises(asterism.InputError, match="`half_maps`"):
        asterism.postprocess(asterism.reconstruct_fourier(particles.path))


def test_the_recipe_of_a_mask_makes_it_again(particles, command, assert_close):
    command(f"asterism mask -i {particles.folder}/map.mrc -o mask.mrc")
    mask = asterism.mask(particles.map, angpix=particles.optics["pixel_size"])
    assert_close(mask.values, mrcfile.read("mask.mrc"))
    assert mask.share == pytest.approx(np.mean(mask.values > 0.5))
    names = ("lowpass", "ini_threshold", "extend_inimask", "width_soft_edge")
    recipe = {name: getattr(mask, name) for name in names}
    assert_close(asterism.mask(particles.map, angpix=mask.pixel_size, **recipe).values, mask.values)
    inverse = asterism.mask(particles.map, angpix=mask.pixel_size, invert=True)
    assert_close(inverse.values, 1 - mask.values)


def test_a_result_brings_its_pixel_size(halved, assert_close):
    expected = asterism.mask(halved.values, angpix=halved.pixel_size)
    assert_close(asterism.mask(halved).values, expected.values)


def test_every_form_of_particles_gives_the_commands_images(particles, command, assert_close):
    command(f"asterism project -i {particles.folder}/map.mrc --particles {particles.path} -o own")
    expected = mrcfile.read("own.mrcs")
    for given, more in (
        (particles.path, {}),
        (particles.tables, {}),
        (particles.columns, {"optics": particles.optics}),
    ):
        assert_close(asterism.project(particles.map, given, **more).values, expected, 1e-4)
    rest = asterism.project(particles.map, particles.path, subtract=True, rows=[7, 3])
    assert rest.rows.tolist() == [3, 7]
    assert_close(rest.values, (particles.images - expected)[[2, 6]], 1e-4)


def test_a_map_projector_equals_project(projector, particles, assert_close):
    images = asterism.project(particles.map, particles.path).values
    assert len(projector) == 300
    assert_close(projector(particles.map), images)
    for index in (slice(10, 17), [250, 3, 3], np.arange(300) % 7 == 0, slice(None, None, -1)):
        assert_close(projector[index](particles.map), images[index])
    assert_close(projector[100:][-1](particles.map), images[-1:])
    with pytest.raises(IndexError):
        projector[300]
    with pytest.raises(asterism.InputError, match="no image"):
        projector[5:5]


def test_the_transpose_of_a_map_projector_is_exact(projector):
    random = np.random.default_rng(3)
    for a in (projector, projector[[4, 200, 4]]):
        x = random.random(a.volume_shape)
        y = a(x) + random.normal(size=a.projection_shape)
        assert np.vdot(a(x), y) == pytest.approx(np.vdot(x, a.T(y)), rel=1e-5)


def test_gradients_pass_through_a_map_projector(device, particles, assert_close):
    import torch

    poses = {name: column[:3] for name, column in particles.columns.items()}
    with asterism.MapProjector(8, poses, optics=particles.optics) as a:
        x = torch.rand(a.volume_shape, dtype=torch.float64, device=device, requires_grad=True)
        y = torch.rand(a.projection_shape, dtype=torch.float64, device=device, requires_grad=True)
        # The operator is linear, so a long step has no error but that of single precision.
        accuracy = {"eps": 0.1, "atol": 1e-4, "rtol": 1e-4, "nondet_tol": 1e-5}
        assert torch.autograd.gradcheck(a, x, **accuracy)
        assert torch.autograd.gradcheck(a.T, y, **accuracy)
        part = a[torch.tensor([2, 0], device=device)]
        (part(x) * y[:2]).sum().backward()
        assert x.grad.device.type == device
        assert_close(x.grad.cpu(), part.T(y[:2].detach().cpu().numpy()))


def test_tensors_stay_tensors(device, halved, particles, assert_close):
    import torch

    first, second = (torch.from_numpy(half).to(device) for half in halved.halves)
    for call in (
        lambda a, b: asterism.postprocess(a, b, angpix=2, bfactor=-10),
        lambda a, _: asterism.mask(a, angpix=2),
        lambda a, _: asterism.project(a, particles.path),
    ):
        values = call(first, second).values
        assert values.device.type == device
        assert_close(values.cpu(), call(*halved.halves).values)
