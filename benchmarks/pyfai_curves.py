"""pyFAI on the CPU, as its users would script it: csc|csr MASTER.h5 FILE.poni MEAN.xy."""

import sys

import h5py
import hdf5plugin  # noqa: F401  (registers the filters)
import numpy as np
import pyFAI


def main() -> None:
    engine, source, poni, target = sys.argv[1:]
    integrator = pyFAI.load(poni)
    with h5py.File(source) as master:
        curves = [
            integrator.integrate1d(frame, 1000, method=("full", engine, "cython"))
            for frames in master["entry/data"].values()
            for frame in frames
        ]
    mean = np.mean([curve.intensity for curve in curves], axis=0)
    np.savetxt(target, np.column_stack([curves[0].radial, mean]))


if __name__ == "__main__":
    main()
