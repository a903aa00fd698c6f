"""pyFAI on the CPU, as its users would script it: csc|csr|median MASTER.h5 FILE.poni OUT.xy.

The output is the mean of the curves, or the last of the medians.
"""

import sys

import h5py
import hdf5plugin  # noqa: F401  (registers the filters)
import numpy as np
import pyFAI


def main() -> None:
    engine, source, poni, target = sys.argv[1:]
    integrator = pyFAI.load(poni)
    is_median = engine == "median"
    integrate = integrator.medfilt1d_ng if is_median else integrator.integrate1d
    with h5py.File(source) as master:
        curves = [
            integrate(frame, 1000, method=("full", "csr" if is_median else engine, "cython"))
            for frames in master["entry/data"].values()
            for frame in frames
        ]
    mean = np.mean([curve.intensity for curve in curves[-1 if is_median else 0 :]], axis=0)
    np.savetxt(target, np.column_stack([curves[0].radial, mean]))


if __name__ == "__main__":
    main()
