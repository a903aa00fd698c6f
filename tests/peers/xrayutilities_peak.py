"""Writes rocking curves across silicon's 111 reflection, with the geometry of xrayutilities.

Each case is NAME.h5. It has the frames and their angles, the flags that describe its geometry, the
reflection's q, and the q that xrayutilities gives each pixel of each frame, all in our axes.
"""

import h5py
import numpy as np
import xrayutilities as xu
from scipy.spatial.transform import Rotation

ENERGY = 9000.0
WAVELENGTH = xu.en2lam(ENERGY)
LENGTH = np.linalg.norm(xu.materials.Si.Q(1, 1, 1))
TWO_THETA = 2 * np.arcsin(LENGTH * WAVELENGTH / (4 * np.pi))
ROWS, COLUMNS, BEAM_ROW, BEAM_COLUMN = 64, 72, 30.3, 37.8
DISTANCE = 1.2
NU = 11.0
DELTA = np.degrees(np.arccos(np.cos(TWO_THETA) / np.cos(np.radians(NU))))


def write_case(name, circles, fixed, directions, pixel, to_ours, flags, roll=0.0):
    """The beam is xrayutilities' x. The innermost of the sample's circles is scanned."""
    conversion = xu.QConversion(*circles, (1, 0, 0), en=ENERGY)
    conversion.init_area(
        *directions,
        cch1=BEAM_ROW,
        cch2=BEAM_COLUMN,
        Nch1=ROWS,
        Nch2=COLUMNS,
        distance=DISTANCE,
        pwidth1=pixel[0],
        pwidth2=pixel[1],
        detrot=roll,
    )
    angles = 12.7 + 0.006 * np.arange(-30, 31)
    q = np.stack(conversion.area(*fixed[0], angles, *fixed[1]), axis=-1)
    towards = np.ravel(conversion.point(*fixed[0], 12.7093, *(np.array(fixed[1]) + 0.004)))
    peak = LENGTH * towards / np.linalg.norm(towards)
    width = 3 * 2 * np.pi * min(pixel) / (WAVELENGTH * DISTANCE)
    frames = 1e5 * np.exp(-np.sum((q - peak) ** 2, axis=-1) / (2 * width**2))
    with h5py.File(f"{name}.h5", "w") as file:
        file["frames"] = frames.astype(np.float32)
        file["angles"] = angles
        file["flags"] = flags
        file["peak"] = to_ours @ peak
        file["q"] = (q @ to_ours.T).ravel()


def write_poni(name, pixel, orientation, rotations):
    rows = ROWS - BEAM_ROW - 0.5 if orientation == 2 else BEAM_ROW + 0.5
    with open(name, "w") as file:
        file.write(
            f'Detector_config: {{"pixel1": {pixel[0]}, "pixel2": {pixel[1]}, '
            f'"orientation": {orientation}}}\n'
            f"Distance: {DISTANCE}\nWavelength: {1e-10 * WAVELENGTH}\n"
            f"Poni1: {rows * pixel[0]}\nPoni2: {(BEAM_COLUMN + 0.5) * pixel[1]}\n"
            + "".join(f"Rot{i}: {np.radians(turn)}\n" for i, turn in enumerate(rotations, 1))
        )


# The example of the manual: a diffractometer that scatters upwards, without a PONI file.
write_case(
    "arm",
    (["y-"], ["z+", "y-"]),
    ([], [NU, DELTA]),
    ("z-", "y+"),
    (55e-6, 55e-6),
    np.array([[0, 1, 0], [0, 0, -1], [1, 0, 0]]),
    f"--distance {DISTANCE} --pixel-size 55e-6 --beam {BEAM_COLUMN},{BEAM_ROW} "
    f"--energy {ENERGY / 1000} --axis x+ --arm y+:{NU},x+:{DELTA}",
)

# The arm is in the PONI file, whose Rot1 is the inner circle. The pixels are oblong.
CYCLIC = np.array([[0, 1, 0], [0, 0, 1], [1, 0, 0]])
write_poni("turned.poni", (75e-6, 55e-6), 2, (DELTA, -NU, 0))
write_case(
    "poni",
    (["z+"], ["y-", "z+"]),
    ([], [NU, DELTA]),
    ("z-", "y+"),
    (75e-6, 55e-6),
    CYCLIC,
    "--poni turned.poni --axis y+",
)

# A fixed outer circle inclines the axis, and the detector is rolled on its arm.
OUTER = Rotation.from_euler("z", 20, degrees=True).as_matrix()
write_poni("rolled.poni", (55e-6, 55e-6), 3, (0, 0, -7))
write_case(
    "inclined",
    (["z+", "y-"], ["z+", "y-"]),
    ([20], [NU, DELTA]),
    ("z+", "y+"),
    (55e-6, 55e-6),
    CYCLIC @ OUTER,
    f"--poni rolled.poni --arm y+:{NU},x-:{DELTA} --axis "
    + ",".join(map(str, CYCLIC @ OUTER @ [0, -1, 0])),
    roll=7,
)
