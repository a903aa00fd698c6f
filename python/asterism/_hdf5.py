"""Data sets of h5py, which the library reads by itself where it can."""

import os
from typing import Any

from ._arrays import is_instance
from ._errors import InputError

# gzip, shuffle, Fletcher, szip, bzip2, LZF, Blosc, LZ4, bitshuffle and zstd.
LIBRARYS_FILTERS = {1, 2, 3, 4, 307, 32000, 32001, 32004, 32008, 32015}


def is_data_set(value: object, keyword: str) -> bool:
    """Refuses h5py's other objects, and those of a closed file."""
    if is_instance(value, "h5py", "Group"):
        raise TypeError(f"`{keyword}` is a group or a file of h5py; expected a data set or a name")
    if is_instance(value, "h5py", "Dataset") and not value:
        raise InputError(f"`{keyword}` is a data set of a file that has been closed")
    return is_instance(value, "h5py", "Dataset")


def is_on_disk(data_set: Any) -> bool:
    """Whether the library would find the same values under its name."""
    file, settings = data_set.file, data_set.id.get_create_plist()
    filters = {settings.get_filter(i)[0] for i in range(settings.get_nfilters())}
    if file.mode != "r" or file.driver != "sec2" or not os.path.exists(file.filename):
        return False
    # The working directory may have changed, or another file taken the name.
    is_same = os.path.samestat(os.fstat(file.id.get_vfd_handle()), os.stat(file.filename))
    return is_same and data_set.name is not None and filters <= LIBRARYS_FILTERS


def name_of(data_set: Any, keyword: str) -> str | None:
    """Stacks go by their names to be read in batches, and angles to keep their unit."""
    if (data_set.ndim >= 3 or keyword == "angles") and is_on_disk(data_set):
        return f"{data_set.file.filename}::{data_set.name}"
    if keyword == "angles" and "rad" in str(data_set.attrs.get("units", "")).lower():
        raise InputError("`angles` is in radians; give `numpy.degrees` of its values")
    return None
