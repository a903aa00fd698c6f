"""ASTRA's CPU FBP of a DXchange file, as its users would script it: SCAN.h5 SLICES.raw."""

import sys

import astra
import h5py
import numpy as np


def main() -> None:
    with h5py.File(sys.argv[1]) as scan:
        views, flats, darks = (
            scan[f"exchange/data{kind}"][...] for kind in ("", "_white", "_dark")
        )
        angles = np.radians(scan["exchange/theta"][...])
    dark = darks.mean(axis=0, dtype=np.float32)
    lines = -np.log((views - dark) / (flats.mean(axis=0, dtype=np.float32) - dark))
    _, rows, width = lines.shape

    grid = astra.create_vol_geom(width, width)
    beam = astra.create_proj_geom("parallel", 1.0, width, angles)
    sinogram = astra.data2d.create("-sino", beam)
    image = astra.data2d.create("-vol", grid)
    settings = astra.astra_dict("FBP")
    settings["ProjectorId"] = astra.create_projector("linear", beam, grid)
    settings["ProjectionDataId"] = sinogram
    settings["ReconstructionDataId"] = image
    algorithm = astra.algorithm.create(settings)
    with open(sys.argv[2], "wb") as slices:
        for row in range(rows):
            astra.data2d.store(sinogram, lines[:, row])
            astra.algorithm.run(algorithm)
            slices.write(astra.data2d.get(image).tobytes())


if __name__ == "__main__":
    main()
