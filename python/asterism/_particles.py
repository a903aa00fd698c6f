"""Particles that are given as columns of numbers, or as the data frames of `starfile`."""

import csv
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _arrays, _values
from ._errors import InputError
from ._keywords import Members
from ._listener import Listener

POSE = ("rot", "tilt", "psi")
WHOLE = ("half", "optics_group", "class_number")
COLUMNS = (
    *POSE,
    *("shift_x", "shift_y", "defocus_u", "defocus_v", "defocus_angle", "phase_shift"),
    *("b_factor", "scale", "weight"),
    *WHOLE,
)


def is_data_frame(value: object) -> bool:
    return _arrays.is_instance(value, "pandas", "DataFrame")


def is_star(value: Any) -> bool:
    """Whether it has the tables of a STAR file, and not columns under our own names."""
    if isinstance(value, Mapping):
        return any(map(is_data_frame, value.values()))
    return is_data_frame(value) and not set(value.columns) <= set(COLUMNS)


def columns_of(
    particles: Any, count: int | None, members: Members
) -> dict[str, NDArray[np.float64]]:
    """From a dict, a data frame or a structured array. One number stands for all particles.

    Without a count, the longest column gives it.
    """
    if is_star(particles):
        raise InputError("a stream takes no STAR tables; give columns such as rot, tilt and psi")
    if particles is None:
        raise InputError(f"these images need `particles` with the columns {', '.join(POSE)}")
    names = getattr(getattr(particles, "dtype", None), "names", None)
    if names is None and not hasattr(particles, "keys"):
        raise TypeError("`particles` has no named columns; expected a dict of arrays")
    names = names or list(particles.keys())
    if count is None:
        count = max((np.shape(particles[name]) or (1,))[0] for name in names) if names else 0
    columns = {}
    for name in names:
        if name not in COLUMNS:
            raise InputError(f"`particles` has {name!r}; expected any of {', '.join(COLUMNS)}")
        column = _arrays.numbers(particles[name])
        if column.shape not in ((), (count,)):
            raise InputError(
                f"`particles` has {name} of shape {column.shape}; "
                f"expected a number for each of {count} images"
            )
        if name in WHOLE and not np.all((np.abs(column) < 2**31) & (column == np.round(column))):
            raise InputError(f"`particles` has a value of {name} that is no whole number")
        columns[name] = np.broadcast_to(column, count)
    if missing := [name for name in POSE if name not in columns]:
        raise InputError(f"`particles` lacks {', '.join(missing)}, which a pose needs")
    if "defocus_u" in columns:
        columns.setdefault("defocus_v", columns["defocus_u"])
    elif columns.keys() & {"defocus_v", "defocus_angle"}:
        raise InputError("`particles` lacks defocus_u, which the other columns of a defocus need")
    has_optics = any("kilovolts" in group for group in members.get("optics_groups", ()))
    has_ctf = any(np.any(columns.get(name, 0)) for name in ("defocus_u", "phase_shift"))
    if has_ctf and not has_optics and members.get("ctf") != "off":
        raise InputError("`particles` has a CTF, which needs `optics` or `ctf=False`")
    return columns


@contextmanager
def as_star_file(tables: Any, names_images: bool) -> Iterator[str]:
    """A temporary file's name, so that data frames pass through the one reader of STAR files.

    With `names_images`, rows that name no image get a name.
    """
    import pandas

    with tempfile.TemporaryFile("w", encoding="utf-8", errors="surrogateescape") as file:
        for block, table in (tables if isinstance(tables, Mapping) else {"": tables}).items():
            if not is_data_frame(table):
                table = pandas.DataFrame([table])
            if names_images and "rlnAngleRot" in table and "rlnImageName" not in table:
                table = table.assign(
                    rlnImageName=[f"{i + 1}@images.mrcs" for i in range(len(table))]
                )
            table = table.astype({label: int for label in table if table[label].dtype == bool})
            # A cell of text cannot hold the quote that encloses it.
            texts = table.select_dtypes(exclude="number").columns.drop(
                "rlnImageName", errors="ignore"
            )
            table = table.assign(**{t: table[t].astype(str).str.replace('"', "'") for t in texts})
            file.write(f"data_{block}\nloop_\n" + "".join(f"_{label}\n" for label in table.columns))
            table.to_csv(
                file, sep=" ", header=False, index=False, na_rep="nan", quoting=csv.QUOTE_NONNUMERIC
            )
        file.flush()
        yield f"/proc/self/fd/{file.fileno()}"


@contextmanager
def name_of(table: Any, keyword: str, listener: Listener, names_images: bool) -> Iterator[str]:
    """Of a table that is a file or data frames. Messages then call the latter by its keyword."""
    if _arrays.is_name(table):
        yield _values.name(table, keyword)
        return
    with as_star_file(table, names_images) as name:
        listener.aliases |= {rf"{name}\b": f"`{keyword}`", r" \(line \d+\)": ""}
        yield name


@contextmanager
def poses_in(members: Members, listener: Listener) -> Iterator[None]:
    """Gives a projection's particles, in any of their forms, to the members that take them."""
    resolve_ctf(members)
    particles = members.pop("particles", None)
    if _arrays.is_name(particles) or is_star(particles):
        with name_of(particles, "particles", listener, False) as members["table"]:
            yield
    else:
        members["particles"] = columns_of(particles, None, members)
        yield


def resolve_ctf(members: Members) -> None:
    """Turns `ctf` into a mode, unless another keyword has chosen one."""
    wanted = members.pop("wants_ctf", None)
    if wanted is not None:
        usual = "divide" if members.get("xmipp_compatible") else "least-squares"
        if (members.setdefault("ctf", usual if wanted else "off") != "off") != wanted:
            raise InputError("`ctf` or `no_ctf` contradicts `ctf_mode` or `minCTF`")
