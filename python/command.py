#!python
"""Becomes the package's program of this file's name. Importing the package would take longer."""

import os
import runpy
import signal
import sys
from importlib.util import find_spec

package = find_spec("asterism")
assert package is not None and package.origin is not None
folder = os.path.dirname(package.origin)
cufft = runpy.run_path(f"{folder}/_cufft.py")
if found := cufft["find_folder"]():
    os.environ[cufft["VARIABLE"]] = found

# Python ignores these two, which the program would inherit.
for number in (signal.SIGPIPE, signal.SIGXFSZ):
    signal.signal(number, signal.SIG_DFL)
os.execv(f"{folder}/bin/{os.path.basename(__file__)}", sys.argv)
