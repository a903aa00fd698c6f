"""ASTRA, as its users would script it: FBP|SART|SART_CUDA SCAN.h5 SLICES.raw.

SART makes one sweep, in golden order.
"""

import sys

import astra
import h5py
import numpy as np


def main() -> None:
    method, source, target = sys.argv[1:]
    with h5py.File(source) as scan:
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
    settings = astra.astra_dict(method)
    kind = "cuda" if method.endswith("_CUDA") else "linear"
    settings["ProjectorId"] = astra.create_projector(kind, beam, grid)
    settings["ProjectionDataId"] = sinogram
    settings["ReconstructionDataId"] = image
    is_sart = method.startswith("SART")
    if is_sart:
        golden = np.argsort(np.argsort(0.6180339887 * np.arange(len(angles)) % 1))
        settings["option"] = {"ProjectionOrder": "custom", "ProjectionOrderList": golden.tolist()}
    algorithm = astra.algorithm.create(settings)
    with open(target, "wb") as slices:
        for row in range(rows):
            astra.data2d.store(sinogram, lines[:, row])
            astra.data2d.store(image, 0)
            astra.algorithm.run(algorithm, len(angles) if is_sart else 1)
            slices.write(astra.data2d.get(image).tobytes())


if __name__ == "__main__":
    main()
