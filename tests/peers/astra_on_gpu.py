"""ASTRA's GPU algorithms: FP3D|FDK IN.raw OUT.raw VECTORS.txt NX NY NZ COLUMNS ROWS.

Volumes are float32 as [z][y][x], and views as [view][row][column].
"""

import sys

import astra
import numpy as np

method, source, target, vectors_file = sys.argv[1:5]
nx, ny, nz, columns, rows = map(int, sys.argv[5:])
vectors = np.loadtxt(vectors_file)
grid = astra.create_vol_geom(ny, nx, nz)
beam = astra.create_proj_geom("cone_vec", rows, columns, vectors)
values = np.fromfile(source, np.float32)
if method == "FP3D":
    result = astra.create_sino3d_gpu(values.reshape(nz, ny, nx), beam, grid)[1].swapaxes(0, 1)
else:
    views = np.ascontiguousarray(values.reshape(-1, rows, columns).swapaxes(0, 1))
    settings = astra.astra_dict("FDK_CUDA")
    settings["ProjectionDataId"] = astra.data3d.create("-sino", beam, views)
    settings["ReconstructionDataId"] = volume = astra.data3d.create("-vol", grid)
    astra.algorithm.run(astra.algorithm.create(settings))
    result = astra.data3d.get(volume)
result.tofile(target)
