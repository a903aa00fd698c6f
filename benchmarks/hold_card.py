"""hold_card.py GB: holds all but that much of the first GPU's memory until its input ends."""

import ctypes
import sys

driver = ctypes.CDLL("libcuda.so.1")


def call(name: str, *arguments: object) -> None:
    if status := getattr(driver, name)(*arguments):
        sys.exit(f"{name} failed with {status}")


context = ctypes.c_void_p()
free, total, held = ctypes.c_size_t(), ctypes.c_size_t(), ctypes.c_uint64()
call("cuInit", 0)
call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
call("cuCtxSetCurrent", context)
call("cuMemGetInfo_v2", ctypes.byref(free), ctypes.byref(total))
call("cuMemAlloc_v2", ctypes.byref(held), ctypes.c_size_t(free.value - int(sys.argv[1]) * 10**9))
print("held", flush=True)
sys.stdin.read()
