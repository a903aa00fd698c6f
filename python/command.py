#!python
"""Runs the package's program of this file's name. Importing the package would take longer."""

import ctypes
import glob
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

# The program gets the signals as it would without Python.
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
    signal.signal(signal.SIGINT, signal.SIG_DFL)

(module,) = glob.glob(f"{glob.escape(folder)}/lib/_core*.so")
words = [os.fsencode(word) for word in sys.argv[1:]]
name = os.path.basename(__file__).encode()
run = ctypes.CDLL(module).asterism_run_program
sys.exit(run(name, len(words), (ctypes.c_char_p * len(words))(*words)))
