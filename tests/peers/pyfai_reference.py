"""Writes pyFAI's curves of the first frame of an Eiger file: MASTER.h5 FILE.poni.

There is one file, SPLIT.txt, for each way of splitting pixels. Its columns are 2θ, I and sigma.
"""

import sys

import h5py
import hdf5plugin  # noqa: F401  (registers the filters)
import numpy as np
import pyFAI

source, poni = sys.argv[1:]
with h5py.File(source) as master:
    frame = master["entry/data/data_000001"][0]
integrator = pyFAI.load(poni)
for split in ("no", "bbox", "full"):
    curve = integrator.integrate1d(
        frame,
        100,
        unit="2th_deg",
        method=(split, "csr", "cython"),
        error_model="poisson",
        polarization_factor=0.95,
    )
    np.savetxt(f"{split}.txt", np.column_stack([curve.radial, curve.intensity, curve.sigma]))
