"""Each function gives what its command gives, from files and from arrays."""

import re
import shutil
from pathlib import Path

import mrcfile
import numpy as np
import pytest

import asterism


def test_backproject(scan, assert_close):
    from_file = asterism.backproject(scan.path, center=33.5)
    from_arrays = asterism.backproject(scan.views, **scan.keywords)
    for result in (from_file, from_arrays):
        assert_close(result.values, scan.slices)
        assert result.values.dtype == np.float32
    assert repr(from_arrays).startswith("Slices(values=<8 x 64 x 64 float32>, shape=(8, 64, 64)")
    assert asterism.backproject(scan.path).center == pytest.approx(33.5, abs=0.2)


def test_a_named_output_is_written_and_not_returned(scan, assert_close):
    result = asterism.backproject(scan.views, output=Path("out.mrc"), **scan.keywords)
    assert (result.values, result.shape) == (None, (8, 64, 64))
    assert_close(mrcfile.read("out.mrc"), scan.slices)
    asterism.backproject(scan.views, output=Path("slices/"), **scan.keywords)
    assert len(list(Path("slices").iterdir())) == 8


@pytest.mark.parametrize(
    ("keywords", "flags"),
    [
        ({"remove_rings": True, "filter": "hann"}, "--remove-rings --filter hann"),
        ({"remove_rings": 5, "bin": 2}, "--remove-rings 5 --bin 2"),
        ({"remove_rings": False, "z": 1, "padding": "zero"}, "--z 1 --padding zero"),
        ({"views": range(0, 90, 2), "x_region": (-8, 8)}, "--views 0,90,2 --x-region=-8,8"),
        ({"views": [(0, 30), (31, 90)]}, "--views 0,30 31,90"),
        ({"views": [0, 30, 60, slice(70, 72)]}, "--views 0,61,30 70,72"),
        ({"views": np.arange(80), "region": range(2)}, "--views 0,80 --region 0,2"),
        ({"circular_mask": True, "pixel_size": 1e-6}, "--circular-mask --pixel-size 1e-6"),
    ],
)
def test_backproject_keywords_do_what_the_flags_do(scan, command, assert_close, keywords, flags):
    command(f"asterism backproject -i {scan.path} --center 33.5 {flags} -o out.mrc")
    found = asterism.backproject(scan.path, center=33.5, **keywords).values
    assert_close(np.squeeze(found), np.squeeze(mrcfile.read("out.mrc")))


def test_sart(scan, command, assert_close):
    flags = "--center 33.5 --sweeps 3 --relaxation 0.25 --min 0 --rows 2,5 --order sequential"
    command(f"asterism sart -i {scan.path} {flags} --size 48 -o out.mrc")
    keywords = {"sweeps": 3, "relaxation": 0.25, "min": 0, "rows": (2, 5), "size": 48}
    for order in ("sequential", np.arange(90)):
        result = asterism.sart(scan.views, order=order, **keywords, **scan.keywords)
        assert_close(result.values, mrcfile.read("out.mrc"), 1e-4)
        assert result.residuals.shape == (3,)
        assert result.residuals[2] < result.residuals[0]


def test_integrate(frames, assert_close):
    for source in (frames.path, frames.values, list(frames.values)):
        curves = asterism.integrate(source, poni=frames.poni, npt=20)
        assert_close(curves.radial, frames.radial)
        assert_close(curves.intensity, frames.intensity)
        assert_close(curves.sigma, frames.sigma)
        assert (curves.frames, curves.unit, curves.azimuthal) == (12, "q_nm^-1", None)


def test_curves_have_the_leading_axes_of_their_frames(frames):
    def shape_for(values, **keywords):
        return asterism.integrate(values, poni=frames.poni, npt=20, **keywords).intensity.shape

    assert shape_for(frames.values[0]) == (20,)
    assert shape_for(frames.values[:1]) == (1, 20)
    assert shape_for(frames.values.reshape(3, 4, 48, 48), npt_azim=6) == (3, 4, 6, 20)
    assert shape_for(frames.values, sum=True) == (20,)
    assert shape_for(frames.values, frames=(2, 5)) == (3, 20)


def test_a_calibration_may_be_a_dict(frames, assert_close):
    text = frames.poni.read_text()

    def number(key):
        return float(re.search(rf'{key}"?: ?([^,}}\s]+)', text)[1])

    poni = {
        "distance": number("Distance"),
        "poni": (number("Poni1"), number("Poni2")),
        "pixel": number("pixel1"),
        "wavelength": number("Wavelength"),
    }
    assert_close(asterism.integrate(frames.values, poni=poni, npt=20).intensity, frames.intensity)
    with pytest.raises(ValueError, match="`poni` lacks poni"):
        asterism.integrate(frames.values, poni=poni | {"poni": None})
    with pytest.raises(ValueError, match="the wavelength of `poni`, in metres, is 1.5"):
        asterism.integrate(frames.values, poni=poni | {"wavelength": 1.5})
    with pytest.raises(TypeError, match="did you mean `polarization`"):
        asterism.integrate(frames.values, poni=poni, polarization_factor=0.9)
    with pytest.raises(ValueError, match="^`mask` has 3 rows"):
        asterism.integrate(frames.values, poni=poni, mask=np.ones((3, 3)))


def test_integrate_keywords_do_what_the_flags_do(frames, command, assert_close):
    masks = np.zeros((2, 48, 48), bool)
    masks[0, :9] = masks[1, :, 30:] = True
    for i, mask in enumerate(masks):
        np.save(f"mask{i}.npy", mask)
    command(
        f"asterism integrate -i {frames.path} --poni {frames.poni} --npt 20 --frames 3 -m "
        "mask0.npy "
        "-m mask1.npy --energy 9 --unit q_A^-1 --split no --no-solid-angle --valid-range ,900 -o "
        "a.dat"
    )
    curve = asterism.integrate(
        frames.values[3],
        poni=frames.poni,
        npt=20,
        mask=list(masks),
        energy=9,
        unit="q_A^-1",
        split="no",
        no_solid_angle=True,
        valid_range=(None, 900),
    )
    radial, intensity, _ = np.loadtxt("a.dat").T
    assert_close(curve.radial, radial)
    assert_close(curve.intensity, intensity)


def test_regrid(frames, assert_close):
    for source in (frames.path, frames.values):
        volume = asterism.regrid(source, poni=frames.poni, angle_step=3, shape=32)
        assert_close(volume.values, frames.volume)
        assert volume.counts.dtype == np.uint32
        assert np.array_equal(volume.counts == 0, np.isnan(volume.values))
        assert (volume.counts.sum(), volume.frames) == (volume.samples, 12)


def test_reconstruct_fourier(particles, assert_close):
    result = asterism.reconstruct_fourier(particles.path)
    assert_close(result.values, particles.map)
    assert (result.particles, result.box, result.pixel_size, result.halves) == (300, 32, 2, None)


@pytest.mark.parametrize(
    ("keywords", "flags"),
    [
        ({"half_maps": True, "sym": "c2"}, "--half-maps --sym c2"),
        ({"ctf": False, "blob": (2.1, 2), "pad": 1.5}, "--no-ctf --blob 2.1 2 --pad 1.5"),
        ({"ctf": True, "skip_gridding": True, "subset": 1}, "--ctf --skip_gridding --subset 1"),
        ({"minCTF": 0.1, "fast": True}, "--useCTF --minCTF 0.1 --fast"),
        ({"ewald": True, "mask_diameter": 50}, "--ewald --mask_diameter 50"),
    ],
)
def test_fourier_keywords_do_what_the_flags_do(particles, command, assert_close, keywords, flags):
    command(f"reconstruct_fourier -i {particles.path} {flags} -o out.mrc")
    result = asterism.reconstruct_fourier(particles.path, **keywords)
    assert_close(result.values, mrcfile.read("out.mrc"), 1e-4)
    for number, half in enumerate(result.halves or (), 1):
        assert_close(half, mrcfile.read(f"out_half{number}.mrc"), 1e-4)
    assert (result.halves is not None) == ("half_maps" in keywords)


def test_fsc(particles, command):
    shutil.copy(particles.folder / "particles_truth.mrc", "truth.mrc")
    printed = command(f"asterism fsc {particles.folder}/map.mrc truth.mrc")
    shells = [float(row.split()[2]) for row in printed.splitlines()[1:17]]
    truth = mrcfile.read("truth.mrc").astype(float, order="F")
    for second in ("truth.mrc", truth):
        result = asterism.fsc(particles.map, second, angpix=2)
        np.testing.assert_allclose(result.values[1:], shells, atol=6e-5)
        assert f"correlation: {result.correlation:.6f}" in printed
        assert result.frequency[-1] == 0.25
    masked = asterism.fsc(particles.map, truth, mask=truth > 0.05 * truth.max())
    assert masked.unmasked == pytest.approx(result.values)
    with pytest.raises(ValueError, match="`second` has the sides 31 x 32 x 32; expected a cube"):
        asterism.fsc(particles.map, truth[1:])
    truth[3, 0, 0] = np.nan
    with pytest.raises(ValueError, match="`second` holds nan in section 3"):
        asterism.fsc(particles.map, truth)
