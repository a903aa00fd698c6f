"""Writes a scan, as a detector would, while `asterism integrate --follow` reads it: NAME.

Each case ends by comparing the curves with those of the finished scan.
"""

import signal
import subprocess
import sys
import time
from pathlib import Path

import h5py
import numpy as np

RESULTS = "entry_0000/integrate/results"
SWMR = {"libver": ("v110", "v110")}
SHAPE = (64, 80)
FRAMES = np.random.default_rng(2).poisson(30, (700, *SHAPE)).astype(np.uint32)
Path("a.poni").write_text(
    "PixelSize1: 1e-4\nPixelSize2: 1e-4\nDistance: 0.05\nPoni1: 0.002\nPoni2: 0.003\n"
    "Rot1: 0\nRot2: 0\nRot3: 0\nWavelength: 1e-10\n"
)
COMMAND = ["asterism", "integrate", "--poni", "a.poni", "--npt", "30"]


def curves_in(name, **options):
    with h5py.File(name, "r", **options) as file:
        return file[f"{RESULTS}/data"][()]


def count_live():
    return len(curves_in("live.h5", swmr=True)) if Path("live.h5").exists() else 0


class Follower:
    def __init__(self, flags, count=count_live):
        self.count = count
        with open("log.txt", "w") as log:
            self.process = subprocess.Popen([*COMMAND, "--follow", *flags.split()], stderr=log)

    def __enter__(self):
        return self

    def __exit__(self, *details):
        self.process.kill()
        print(Path("log.txt").read_text(), file=sys.stderr)

    def reaches(self, curves, stays=0.0):
        deadline = time.monotonic() + 60
        while self.count() < curves:
            assert self.process.poll() is None and time.monotonic() < deadline, self.count()
            time.sleep(0.01)
        time.sleep(stays)
        assert self.count() == curves

    def ends(self, number=None, status=0):
        if number:
            self.process.send_signal(number)
        assert self.process.wait(50) == status
        return Path("log.txt").read_text()


def expect_like(flags, found=None):
    subprocess.run([*COMMAND, *flags.split(), "-o", "whole.h5"], check=True)
    found = curves_in("live.h5") if found is None else found
    np.testing.assert_allclose(found, curves_in("whole.h5"), 1e-6)


def add_stack(file, count=0, **options):
    options = {"chunks": (1, *SHAPE), "maxshape": (None, *SHAPE)} | options
    return file.create_dataset("entry/data/data", (count, *SHAPE), np.uint32, **options)


def append(stack, values):
    stack.resize(len(stack) + len(values), 0)
    stack[-len(values) :] = values
    stack.flush()


def half_written_frames():
    for options in (
        {"compression": "gzip"},
        {"chunks": (4, *SHAPE), "compression": "gzip", "fillvalue": 2**32 - 1},
        {"chunks": (1, 16, 80)},
    ):
        Path("live.h5").unlink(missing_ok=True)
        Path("scan.h5").unlink(missing_ok=True)
        with Follower("-i scan.h5 -o live.h5") as run, h5py.File("scan.h5", "w", **SWMR) as file:
            stack = add_stack(file, **options)
            file.swmr_mode = True
            append(stack, FRAMES[:2])
            run.reaches(2)
            stack.resize(6, 0)
            stack.flush()
            run.reaches(2, 0.2)
            stack[2, :40] = FRAMES[2, :40]
            stack.flush()
            run.reaches(2, 0.3)
            stack[2, 40:, :40] = FRAMES[2, 40:, :40]
            stack[2, :40, 40:] = options.get("fillvalue", 0)
            stack.flush()
            run.reaches(2, 0.3)
            stack[2] = FRAMES[2]
            stack[3] = 0
            stack[4] = FRAMES[4]
            stack.flush()
            run.reaches(5)
            assert "frame 5 of scan.h5 has not been written whole" in run.ends(signal.SIGINT)
        expect_like("-i scan.h5 --frames 0,5")


def fast_writer():
    """Of chunks that are compressed beforehand, as a detector's are."""
    line = "asterism simulate frames --shape 64,80 --count 600 -o made_master.h5"
    subprocess.run(line.split(), check=True)
    with Follower("-i scan.h5 --median -o live.h5") as run:
        with h5py.File("made_master.h5") as made, h5py.File("scan.h5", "w", **SWMR) as file:
            parts = list(made["entry/data"].values())
            stack = add_stack(
                file, compression=32008, compression_opts=(0, 4, 4, 0, 2), allow_unknown_filter=True
            )
            file.swmr_mode = True
            for part in parts:
                for frame in range(len(part)):
                    chunk = part.id.read_direct_chunk((frame, 0, 0))[1]
                    stack.resize(len(stack) + 1, 0)
                    stack.id.write_direct_chunk((len(stack) - 1, 0, 0), chunk)
                    stack.flush()
                    if len(stack) == 1:
                        run.reaches(1)
                    time.sleep(0.001)
        assert "after 600 frames: nothing more has been written" in run.ends()
    expect_like("-i scan.h5 --median")
    with h5py.File("live.h5") as file:
        assert list(file[f"{RESULTS}/source_frame"]) == list(range(600))
        assert set(file[f"{RESULTS}/source_file"]) == {b"scan.h5"}


def lagging_monitor_and_energy():
    with Follower("-i scan.h5 --monitor /i0 --radial-range 1,6 -o live.h5") as run:
        with h5py.File("scan.h5", "w", **SWMR) as file:
            stack = add_stack(file)
            monitor = file.create_dataset("i0", data=[2.0], maxshape=(None,))
            path = "entry/instrument/monochromator/energy"
            energy = file.create_dataset(path, data=[12.0, 12.5], maxshape=(None,))
            energy.attrs["units"] = "keV"
            file.swmr_mode = True
            append(energy, [13.0])
            append(monitor, [3.0])
            append(stack, FRAMES[:5])
            run.reaches(2, 0.2)
            append(monitor, [4.0, 5.0, 0.0])
            run.reaches(3, 0.2)
            append(energy, [14.0, 15.0])
            run.reaches(4, 0.2)
            monitor[4] = 6
        run.ends()
    expect_like("-i scan.h5 --monitor /i0 --radial-range 1,6")


def lines_of_a_mesh():
    """Every second line runs backwards, and the scan is aborted within the third."""
    with Follower("-i scan.h5 -o live.h5") as run:
        with h5py.File("scan.h5", "w", **SWMR) as file:
            mesh = file.create_dataset("data", (3, 3, *SHAPE), np.uint32, chunks=(1, 3, *SHAPE))
            file.swmr_mode = True
            for frame, curves in ((0, 1), (1, 2), (2, 3), (5, 3), (4, 3), (3, 6), (6, 7)):
                mesh[divmod(frame, 3)] = FRAMES[frame]
                mesh.flush()
                run.reaches(curves, 0.1)
        assert "frame 7 of scan.h5 has not been written whole" in run.ends()
    expect_like("-i scan.h5 --frames 0,7")


def late_energy_scan():
    """The first frames do not show that their wavelengths will differ."""
    flags = "-i f*.edf --radial-range 1,6"

    def write(number):
        items = f"WaveLength = {1.005 + 0.002 * number}e-10"
        Path(f"f{number}.edf").write_bytes(edf(FRAMES[number], f"1 ;\n{items}"))

    with Follower(f"{flags} -o live.h5") as run:
        for number in range(5):
            write(number)
            run.reaches(number + 1)
        assert "the earlier curves are made again" in run.ends(signal.SIGINT)
    expect_like(flags)

    for name in ("live.h5", "f2.edf", "f3.edf", "f4.edf"):
        Path(name).unlink()
    with Follower(f"{flags} -o live.h5") as run:
        run.reaches(2)
        Path("f0.edf").unlink()
        write(4)
        assert "f0.edf is gone" in run.ends(status=1)


def moved_and_rewritten_files():
    np.save("frames.npy", FRAMES[:4])
    Path("frames").mkdir()
    with Follower("-i frames -o live.h5") as run:
        for number, name in enumerate(("f0.edf", "f1.part.edf", "f2.edf", "f4.edf")):
            file = Path("frames", name)
            file.write_bytes(edf(FRAMES[number], 1))
            run.reaches(min(number + 1, 3))
            if number == 0:
                subprocess.run(["gzip", file], check=True)
            elif number == 1:
                file.rename("frames/f1.edf")
            elif number == 2:
                file.touch()
                Path("frames/f3.edf").write_bytes(edf(FRAMES[9], 1)[:700])
        assert "it is left out" in run.ends(signal.SIGINT)
    expect_like("-i frames.npy")

    Path("live.h5").unlink()
    with Follower("-i frames/f[124].edf -o live.h5") as run:
        run.reaches(3)
        Path("frames/f1.edf").write_bytes(edf(FRAMES[9], 1))
        assert "f1.edf was written anew" in run.ends(status=1)

    Path("live.h5").unlink()
    with h5py.File("scan.h5", "w") as file:
        append(add_stack(file), FRAMES[:3])
    with Follower("-i scan.h5 -o live.h5") as run:
        run.reaches(3)
        with h5py.File("scan.h5", "w") as file:
            append(add_stack(file), FRAMES[3:4])
        assert "scan.h5 was written anew" in run.ends(status=1)


def eiger_files():
    with h5py.File("a_master.h5", "w") as master:
        for part in (1, 2, 3):
            name = f"data_{part:06}"
            master[f"entry/data/{name}"] = h5py.ExternalLink(f"a_{name}.h5", "/entry/data/data")
        settings = master.create_group("entry/instrument/detector/detectorSpecific")
        settings["nimages"] = 610
        settings["pixel_mask"] = (FRAMES[0] > 35).astype(np.uint32)
    with Follower("-i a_master.h5 -o live.h5") as run:
        for part in (1, 2, 3):
            with h5py.File("whole.tmp", "w") as file:
                append(add_stack(file), FRAMES[:610][300 * part - 300 : 300 * part])
            data = Path("whole.tmp").read_bytes()
            with open(f"a_data_{part:06}.h5", "wb", buffering=0) as copy:
                copy.write(data[: len(data) // 2])
                run.reaches(300 * part - 300, 0.2)
                copy.write(data[len(data) // 2 :])
        assert "no more were planned" in run.ends()
    expect_like("-i a_master.h5")

    with Follower("-i a_master.h5 --frames 400,500 -o live.h5") as run:
        run.ends()
    expect_like("-i a_master.h5 --frames 400,500")


def files_of_a_pattern():
    with Follower("-i *.h5 --frames 1,7 -o live.h5") as run:
        for part in range(4):
            with h5py.File("part.tmp", "w") as file:
                append(add_stack(file), FRAMES[2 * part : 2 * part + 2])
                file["entry/instrument/detector/pixel_mask"] = FRAMES[0] > (35 if part else 99)
            Path("part.tmp").rename(f"part_{9 + part}.h5")
            run.reaches(min(2 * part + 1, 6))
        run.ends()
    found = curves_in("live.h5")
    expect_like("-i part_9.h5 --frames 1", found[:1])
    with h5py.File("live.h5") as file:
        counts = file[f"{RESULTS}/count"][()].sum(1)
    np.testing.assert_allclose(counts, [64 * 80] + 5 * [np.sum(FRAMES[0] <= 35)], 1e-6)


def edf(frame, monitor):
    items = f"Dim_1 = 80 ;\nDim_2 = 64 ;\nSize = {frame.nbytes} ;\nI0 = {monitor} ;\n"
    header = "{\nByteOrder = LowByteFirst ;\nDataType = UnsignedInteger ;\n" + items
    return header.ljust(510).encode() + b"}\n" + frame.tobytes()


def folder():
    Path("frames").mkdir()
    Path("frames/mask.edf").write_bytes(edf((FRAMES[0] > 35).astype(np.uint32), 1))
    files = [edf(frame, number + 1) for number, frame in enumerate(FRAMES[:50])]
    flags = "--mask frames/mask.edf --monitor I0"
    written = lambda: len(list(Path("curves").glob("f*.dat")))  # noqa: E731
    with Follower(f"-i frames {flags} -o curves/", written) as run:
        Path("frames/f0.edf").write_bytes(files[0])
        run.reaches(1)
        Path("frames/f1.edf").write_bytes(files[1][:9000].ljust(len(files[1]), b"\0"))
        run.reaches(1, 1.3)
        Path("frames/f1.edf").write_bytes(files[1])
        Path("frames/f2.edf").write_bytes(files[2][:9000])
        for number in range(3, 50):
            Path(f"frames/f{number}.edf").write_bytes(files[number])
        run.reaches(2, 0.3)
        Path("frames/f2.edf").write_bytes(files[2])
        run.reaches(50)
        assert "warning" not in run.ends(signal.SIGTERM)
    found = [np.loadtxt(f"curves/f{number}.dat")[:, 1] for number in range(50)]
    expect_like(f"-i frames/f*.edf {flags}", found)

    Path("frames/f7.edf").write_bytes(files[7][:600])
    with Follower(f"-i frames {flags} --follow-timeout 0.3 -o c-%d.xy") as run:
        assert "f7.edf" in run.ends().split("warning: ")[1].split("it is left out")[0]
    assert len(list(Path().glob("c-*.xy"))) == 49
    np.testing.assert_allclose(np.loadtxt("c-48.xy")[:, 1], found[49], 1e-6)


def failures():
    with h5py.File("masks.h5", "w") as file:
        append(add_stack(file), FRAMES[:3])
        detector = file.create_group("entry/instrument/detector")
        detector.attrs["NX_class"] = "NXdetector"
        detector["pixel_mask"] = (FRAMES[:3] > 40).astype(np.uint32)
    np.save("f0.npy", FRAMES[:3])
    for flags, message in {
        "-i masks.h5 --follow-timeout 0.1 -o live.h5": "has a mask for each frame",
        "-i f0.npy --monitor i0.txt --follow-timeout 0.1 -o live.h5": "i0.txt",
        "-i none.h5 --follow-timeout 0.1 -o live.h5": "no frame has appeared in none.h5",
        "-i none.h5 -o one.dat": "holds one curve",
        "-i none.h5 --sum -o live.h5": "cannot --sum",
        "-i a.h5 b.h5 -o live.h5": "needs one input",
    }.items():
        with Follower(flags) as run:
            assert message in run.ends(status=2)
    assert not Path("live.h5").exists()

    Path("f0.npy").rename("f1.npy")
    with Follower("-i f*.npy -o live.h5") as run:
        run.reaches(3)
        np.save("f2.npy", FRAMES[:3, :9])
        assert "f2.npy has 9 rows" in run.ends(status=2)
    expect_like("-i f1.npy")

    Path("live.h5").unlink()
    with Follower("-i f1.npy -o live.h5") as run:
        run.reaches(3)
        run.ends(signal.SIGKILL, -signal.SIGKILL)
    expect_like("-i f1.npy", curves_in("live.h5", swmr=True))


globals()[sys.argv[1]]()
