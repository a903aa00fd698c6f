"""Writes the same frames with FabIO, h5py and hdf5plugin, in many formats and layouts.

cases.json lists each input. It must read as the NumPy file under "equals", but for the pixels
under "gaps". The frames under "unwritten" must be refused instead.
"""

import bz2
import gzip
import json
import shutil
from pathlib import Path

import fabio.adscimage
import fabio.bruker100image
import fabio.brukerimage
import fabio.cbfimage
import fabio.edfimage
import fabio.mar345image
import fabio.tifimage
import h5py
import hdf5plugin
import numpy as np
from h5py import h5d, h5p, h5s, h5t

DATA = "entry/data/data"
ROWS, COLUMNS = 44, 52
random = np.random.default_rng(1)
FRAMES = random.poisson(random.choice([0.1, 40, 3000], (12, ROWS, 1)), (12, ROWS, COLUMNS))
FRAMES = FRAMES.astype("u2")
cases = []


def expect(name, frames=FRAMES, **more):
    np.save(f"{len(cases)}.npy", frames.astype("f4"))
    cases.append({"input": name, "equals": f"{len(cases)}.npy", **more})


def save(name, data, written=Ellipsis, **options):
    with h5py.File(name, "w", libver=options.pop("libver", None)) as file:
        file.create_dataset(DATA, data.shape, data.dtype, **options)[written] = data[written]
    return h5py.VirtualSource(name, DATA, data.shape)


def save_virtual(name, shape, parts, dtype="u2"):
    layout = h5py.VirtualLayout(shape, dtype)
    for place, source in parts:
        layout[place] = source
    with h5py.File(name, "w") as file:
        file.create_virtual_dataset(DATA, layout)
    return h5py.VirtualSource(name, DATA, shape)


def save_growing(name, parts):
    """Each part is the file, and the first frame, stride and block of the frames that it fills."""
    plist = h5p.create(h5p.DATASET_CREATE)
    most = (h5s.UNLIMITED, ROWS, COLUMNS)
    whole = h5s.create_simple((0, ROWS, COLUMNS), most)
    for source, first, stride, block in parts:
        image = (ROWS, COLUMNS)
        whole.select_hyperslab((first, 0, 0), (most[0], 1, 1), (stride, 1, 1), (block, *image))
        taken = h5s.create_simple((block, *image), None if b"%b" in source else most)
        if b"%b" not in source:
            taken.select_hyperslab((0, 0, 0), (1, 1, 1), None, most)
        plist.set_virtual(whole, source, DATA.encode(), taken)
    with h5py.File(name, "w") as file:
        h5d.create(file.create_group("entry/data").id, b"data", h5t.STD_U16LE, whole, dcpl=plist)


def write_codecs():
    codecs = {
        "gzip": {"compression": "gzip", "shuffle": True, "fletcher32": True},
        "lzf": {"compression": "lzf", "shuffle": True},
        "zstd": hdf5plugin.Zstd(),
        "bzip2": hdf5plugin.BZip2(),
        "lz4": hdf5plugin.LZ4(nbytes=1000),
        "scaled": {"scaleoffset": 0},
        "unfiltered": {},
        **{f"bits_{c}": hdf5plugin.Bitshuffle(cname=c) for c in ("none", "lz4", "zstd")},
        **{
            f"blosc_{c}": hdf5plugin.Blosc(c, shuffle=i)
            for i, c in enumerate(("zstd", "lz4", "zlib"))
        },
    }
    styles = (("<u2", (1, ROWS, COLUMNS)), (">i4", (5, 13, 20)), ("<i8", (12, 1, COLUMNS)))
    for codec, options in codecs.items():
        for dtype, chunks in styles:
            save(f"{codec}_{dtype[1:]}.h5", FRAMES.astype(dtype), chunks=chunks, **options)
            expect(f"{codec}_{dtype[1:]}.h5")
    # LZF leaves a chunk as it is if it would grow.
    noise = random.integers(0, 256, FRAMES.shape, "u1")
    for name, data in {"noise": noise, "half": FRAMES.astype("f2"), "truth": FRAMES > 9}.items():
        save(f"{name}.h5", data, chunks=(1, ROWS, COLUMNS), compression="lzf")
        expect(f"{name}.h5", data)


def write_more_axes():
    save("mesh.h5", FRAMES.reshape(3, 4, ROWS, COLUMNS), chunks=(2, 3, 9, 52), compression="gzip")
    expect("mesh.h5", mesh=[3, 4])
    np.save("mesh.npy", FRAMES.reshape(3, 4, ROWS, COLUMNS))
    expect("mesh.npy")
    both = FRAMES.reshape(6, 2, ROWS, COLUMNS)
    packed = {"chunks": (1, 1, ROWS, COLUMNS), **hdf5plugin.Bitshuffle()}
    parts = [
        (np.s_[i : i + 3], save(f"c_data_00000{i}.h5", both[i : i + 3], **packed)) for i in (0, 3)
    ]
    save_virtual("c_master.h5", both.shape, parts)
    with h5py.File("c_master.h5", "a") as file:
        file["entry/data/channel"] = ["threshold_1", "threshold_2"]
        for i in (1, 2):
            path = f"entry/instrument/detector/threshold_{i}_channel/pixel_mask"
            file.create_dataset(path, (ROWS, COLUMNS), "u4", chunks=(4, 4), compression="lzf")
            file[path][0, :i] = 1
    expect("c_master.h5", both[:, 0], channel="0", masked=1, packed=True)
    expect("c_master.h5", both[:, 1], channel="threshold_2", masked=2, packed=True)
    cases.append({"input": "c_master.h5", "refusal": "threshold_2; pick one with `frames.channel`"})


def write_virtual():
    packed = {"chunks": (1, ROWS, COLUMNS), **hdf5plugin.Bitshuffle()}
    odd = save("odd.h5", FRAMES[1::2].astype("u4"), **packed)
    even = save("even.h5", FRAMES[::2], **packed)
    late = save("late.h5", FRAMES[1::2], np.s_[:4], **packed)
    save_virtual("turns.h5", FRAMES.shape, [(np.s_[::2], even), (np.s_[1::2], odd)], "i8")
    expect("turns.h5", packed=True)
    save_virtual("turns_late.h5", FRAMES.shape, [(np.s_[::2], even), (np.s_[1::2], late)])
    expect("turns_late.h5", unwritten=[9, 11])

    left = save("left.h5", FRAMES[:, :, :20], chunks=(1, 9, 9), compression="lzf")
    right = save("right.h5", FRAMES, np.s_[:10], chunks=(2, 9, 52), **hdf5plugin.Zstd())
    whole = save("whole.h5", FRAMES)
    modules = save_virtual(
        "modules.h5", FRAMES.shape, [(np.s_[:, :, :20], left), (np.s_[:, :, 23:], right[:, :, 23:])]
    )
    expect("modules.h5", gaps=3 * ROWS, unwritten=[10, 11])
    save_virtual("nested.h5", (5, 40, COLUMNS), [(np.s_[:], modules[1:10:2, 4:])])
    expect("nested.h5", FRAMES[1:10:2, 4:], gaps=3 * 40)
    parts = [(np.s_[:, :, :20], left), (np.s_[2:, :, 20:], whole[2:, :, 20:])]
    save_virtual("starts_late.h5", FRAMES.shape, parts)
    expect("starts_late.h5", unwritten=[0, 1])
    picked = [0, 1, 4, 9, 11]
    save_virtual("picked.h5", FRAMES.shape, [(picked, whole[picked])])
    expect("picked.h5", unwritten=[i for i in range(12) if i not in picked])
    gone = h5py.VirtualSource("gone.h5", DATA, (4, ROWS, COLUMNS))
    save_virtual("aborted.h5", FRAMES.shape, [(np.s_[:8], whole[:8]), (np.s_[8:], gone)])
    expect("aborted.h5", unwritten=[8, 9, 10, 11])

    for i in range(4):
        save(f"block{i}.h5", FRAMES[3 * i : 3 * i + 3], **packed)
    save_growing("numbered.h5", [(b"block%b.h5", 0, 3, 3)])
    expect("numbered.h5", packed=True)
    save("short.h5", FRAMES[1:8:2], maxshape=(None, ROWS, COLUMNS))
    save_growing("growing.h5", [(b"even.h5", 0, 2, 1), (b"short.h5", 1, 2, 1)])
    expect("growing.h5", FRAMES[:11], unwritten=[9])


def write_unwritten():
    for name, options in {"plain": {}, "gzip": {"compression": "gzip"}}.items():
        for libver in ("earliest", "v110"):
            tiles = f"tiles_{name}_{libver}.h5"
            save(tiles, FRAMES, np.s_[:11], chunks=(1, 22, 26), libver=(libver, "v110"), **options)
            with h5py.File(tiles, "a", libver=(libver, "v110")) as file:
                file[DATA][11, :22] = FRAMES[11, :22]
            expect(tiles, unwritten=[11])
    with h5py.File("never.h5", "w") as file:
        file.create_dataset(DATA, FRAMES.shape, "u2")
    expect("never.h5", unwritten=list(range(12)))
    Path("frames.raw").write_bytes(b"head" + FRAMES[:10].tobytes()[:-2])
    with h5py.File("external.h5", "w") as file:
        file.create_dataset(DATA, FRAMES.shape, "u2", external=[("frames.raw", 4, FRAMES.nbytes)])
    expect("external.h5", unwritten=[9, 10, 11])


def write_newer_files():
    with h5py.File("writing.h5", "w", libver=("v110", "v110")) as file:
        most = (None, ROWS, COLUMNS)
        frames = file.create_dataset(
            DATA, (0, ROWS, COLUMNS), "u2", maxshape=most, chunks=(1, *most[1:]), compression="gzip"
        )
        file.swmr_mode = True
        frames.resize(12, 0)
        frames[:] = FRAMES
        frames.flush()
        shutil.copy("writing.h5", "swmr.h5")
    with h5py.File("swmr_link.h5", "w") as file:
        file[DATA] = h5py.ExternalLink("swmr.h5", DATA)
    source = h5py.VirtualSource("swmr.h5", DATA, FRAMES.shape)
    save_virtual("swmr_virtual.h5", FRAMES.shape, [(np.s_[:], source)])
    save_growing("swmr_growing.h5", [(b"swmr.h5", 0, 1, 1)])
    for name in ("swmr", "swmr_link", "swmr_virtual", "swmr_growing"):
        expect(f"{name}.h5", warning="still open for writing")
    save("latest.h5", FRAMES, chunks=(1, ROWS, COLUMNS), compression="gzip", libver="latest")
    expect("latest.h5", needs_hdf5=h5py.version.hdf5_version_tuple[0])


def write_images():
    frame = FRAMES[0, :, :ROWS].copy()
    frame[3, 3:9] = [65535, 0, 32767, 32768, 65000, 255]
    strong = frame.astype("i4")
    strong[9, 9] = 900000
    for name, kind, data in (
        ("a.img", fabio.adscimage.AdscImage, frame),
        ("a.mar2300", fabio.mar345image.Mar345Image, strong.astype("u4")),
        ("86.sfrm", fabio.brukerimage.BrukerImage, strong.astype("u4")),
        ("100.sfrm", fabio.bruker100image.Bruker100Image, strong),
        ("a.tif", fabio.tifimage.TifImage, strong),
        ("a.edf", fabio.edfimage.EdfImage, strong),
        ("a.cbf", fabio.cbfimage.CbfImage, strong),
    ):
        image = kind(data=data)
        image.byteorder = "<"
        image.write(name)
        Path(f"{name}.gz").write_bytes(gzip.compress(Path(name).read_bytes()))
        Path(f"{name}.bz2").write_bytes(bz2.compress(Path(name).read_bytes()))
        for ending in ("", ".gz", ".bz2"):
            expect(name + ending, data)


write_codecs()
write_more_axes()
write_virtual()
write_unwritten()
write_newer_files()
write_images()
Path("cases.json").write_text(json.dumps(cases))
