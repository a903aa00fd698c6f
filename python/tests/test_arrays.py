"""Arrays of any layout and type go in, and results go into the caller's arrays."""

import tracemalloc

import h5py
import hdf5plugin
import numpy as np
import pytest

import asterism


def strided(values):
    wide = np.zeros((*values.shape[:-1], 2 * values.shape[-1]), values.dtype)
    wide[..., ::2] = values
    return wide[..., ::2]


def mapped(values):
    np.save("views.npy", values)
    return np.load("views.npy", mmap_mode="r")


def unaligned(values):
    return np.frombuffer(b"\0" + values.tobytes(), values.dtype, offset=1).reshape(values.shape)


WITHOUT_A_COPY = {
    "fortran": np.asfortranarray,
    "reversed": lambda values: values[::-1, ::-1, ::-1].copy()[::-1, ::-1, ::-1],
    "sinograms": lambda values: values.swapaxes(0, 1).copy().swapaxes(0, 1),
    "strided": strided,
    "mapped": mapped,
    "int32": lambda values: values.astype(np.int32),
    "uint64": lambda values: values.astype(np.uint64),
    "float64": lambda values: values.astype(np.float64),
}
WITH_A_COPY = {
    "swapped": lambda values: values.astype(">u2"),
    "unaligned": unaligned,
    "long": lambda values: values.astype(np.longdouble),
    "list": np.ndarray.tolist,
}


@pytest.mark.parametrize("layout", [*WITHOUT_A_COPY, *WITH_A_COPY])
def test_every_layout_gives_the_same_slices(scan, assert_close, layout):
    views = (WITHOUT_A_COPY | WITH_A_COPY)[layout](scan.views)
    out = np.empty_like(scan.slices)
    tracemalloc.start()
    result = asterism.backproject(views, out=out, **scan.keywords)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert result.values is out
    assert_close(out, scan.slices)
    assert (peak < scan.views.nbytes) == (layout in WITHOUT_A_COPY)


@pytest.mark.parametrize("seed", range(8))
def test_random_strides_in_and_out(frames, assert_close, seed):
    draw = np.random.default_rng(seed)

    def scrambled(values):
        order = draw.permutation(values.ndim)
        steps = tuple(slice(None, None, draw.choice([-2, -1, 1, 3])) for _ in order)
        sides = [abs(step.step) * values.shape[i] for step, i in zip(steps, order, strict=True)]
        view = np.zeros(sides, values.dtype)[steps].transpose(np.argsort(order))
        view[...] = values
        return view

    out = scrambled(np.zeros((12, 20), np.float32))
    asterism.integrate(scrambled(frames.values), poni=frames.poni, npt=20, out=out)
    assert_close(out, frames.intensity)


@pytest.mark.parametrize("mode", ["r", "r+"])
@pytest.mark.parametrize("compression", ["gzip", "szip", hdf5plugin.Blosc2()])
def test_data_sets_of_h5py(scan, assert_close, mode, compression):
    with h5py.File("own.h5", "w") as file:
        file.create_dataset("views", data=scan.views, chunks=True, compression=compression)
        for name in ("flats", "darks", "angles"):
            file[name] = scan.keywords[name]
    with h5py.File("own.h5", mode) as file:
        given = {name: file[name] for name in ("flats", "darks", "angles")}
        assert_close(asterism.backproject(file["views"], center=33.5, **given).values, scan.slices)
    with pytest.raises(ValueError, match="`flats` is a data set of a file that has been closed"):
        asterism.backproject(scan.views, **given)


def test_angles_of_h5py_keep_their_unit(scan, assert_close):
    with h5py.File("own.h5", "w") as file:
        file["angles"] = np.radians(scan.keywords["angles"] + 720)
        file["angles"].attrs["units"] = "rad"
        with pytest.raises(ValueError, match="`angles` is in radians"):
            asterism.backproject(scan.views, **scan.keywords | {"angles": file["angles"]})
    with h5py.File("own.h5") as file:
        found = asterism.backproject(scan.views, **scan.keywords | {"angles": file["angles"]})
    assert_close(found.values, scan.slices)


@pytest.mark.parametrize(
    ("out", "message"),
    [
        (np.empty((8, 64, 63), np.float32), "`out` has"),
        (np.empty((8, 64, 64)), "`out` must be a writable and aligned array of float32"),
        (np.broadcast_to(np.float32(0), (8, 64, 64)), "`out` must be a writable"),
    ],
)
def test_a_wrong_out_is_refused(scan, out, message):
    with pytest.raises(ValueError, match=message):
        asterism.backproject(scan.views, out=out, **scan.keywords)


def test_out_must_not_be_the_input_or_beside_an_output(scan):
    cube = np.ones((16, 16, 16), np.float32)
    with pytest.raises(ValueError, match="`out` overlaps"):
        asterism.backproject(cube, line_integrals=True, center=8, overall_angle=180, out=cube)
    with pytest.raises(ValueError, match="`output` and `out` both"):
        asterism.backproject(scan.path, output="a.mrc", out=np.empty_like(scan.slices))


@pytest.mark.parametrize(
    ("views", "message"),
    [
        (np.zeros((4, 8, 8), complex), "complex128; expected real numbers"),
        (np.zeros((0, 8, 8)), "has 0 values"),
        (np.zeros((2,) * 5), "5 sides"),
        (np.ma.masked_equal(np.eye(8), 1), "has masked elements"),
    ],
)
def test_arrays_that_are_no_images_are_refused(views, message):
    with pytest.raises(ValueError, match=message):
        asterism.backproject(views, line_integrals=True, center=4, overall_angle=180)
