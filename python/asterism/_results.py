"""What the operations return. Their arrays are None if `output` named a file."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray


def describe(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    if isinstance(value, tuple | list) and len(value) > 5:
        return f"<{len(value)} values>"
    if isinstance(value, tuple):
        return f"({', '.join(map(describe, value))})"
    if not hasattr(value, "dtype"):
        return repr(value)
    sides = " x ".join(map(str, value.shape))
    device = "" if isinstance(value, np.ndarray) else f" on {value.device}"
    return f"<{sides} {value.dtype}{device}>"


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Result:
    def __repr__(self) -> str:
        members = ((field.name, getattr(self, field.name)) for field in fields(self))
        texts = (f"{name}={describe(value)}" for name, value in members if value is not None)
        return f"{type(self).__name__}({', '.join(texts)})"


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Map(Result):
    """A cryo-EM map.

    Attributes
    ----------
    values, halves
        The map as [z, y, x], and with `half_maps` the two half maps.
    pixel_size
        In Å; 0 if the input does not give it.
    resolution
        Where the FSC of the half maps falls below 0.143: in Å, or else in pixels.
    resolution_is_limit
        The FSC never falls that far, so that `resolution` is only the limit of the sampling.
    skipped_rows
        The images that `skip_bad_images` left out, counted from 1.
    classes
        With `each_class`: the Map of each class, by its number. Those have the values.
    """

    values: Any
    halves: tuple[Any, Any] | None
    box: int
    pixel_size: float
    particles: int
    resolution: float | None
    resolution_is_limit: bool
    skipped_rows: list[int]
    classes: "dict[int, Map] | None" = None


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Slices(Result):
    """The slices of a scan.

    Attributes
    ----------
    values, shape
        As [slice, row, column].
    center, center_y, roll_angle
        The axis, as it was given or found, in detector pixels and degrees.
    residuals
        Of `sart` and `solve`: the norm of b - A x over all slices, after each pass over the views.
    """

    values: Any
    shape: tuple[int, int, int]
    center: float | None
    center_y: float
    roll_angle: float
    residuals: NDArray[np.float64] | None = None


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Views(Result):
    """The line integrals of a volume.

    Attributes
    ----------
    values, shape
        As [view, row, column].
    """

    values: Any
    shape: tuple[int, int, int]


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Curves(Result):
    """The curves or cakes of diffraction frames.

    Attributes
    ----------
    radial, azimuthal
        The centres of the bins, in `unit` and in degrees. Only a cake has azimuthal ones.
    intensity, sigma
        The means and their standard errors. Their axes are those of the frames' stack, then the
        azimuthal bins of a cake, and then the radial bins.
    """

    radial: Any
    azimuthal: Any
    intensity: Any
    sigma: Any
    unit: str
    frames: int


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Volume(Result):
    """A volume of reciprocal space.

    Attributes
    ----------
    values, counts
        The means as [z, y, x], and the number of samples in each.
    samples, filled_voxels
        The samples that fell in the volume, and the voxels that they reached.
    shape
        The number of voxels along z, y and x, which a dry run also gives.
    qx, qy, qz
        In 1/Å: `values[k, j, i]` is at (qx[i], qy[j], qz[k]). None without a wavelength.
    """

    values: Any
    counts: Any
    frames: int
    angle_step: float
    samples: int
    filled_voxels: int
    shape: tuple[int, int, int]
    qx: NDArray[np.float64] | None
    qy: NDArray[np.float64] | None
    qz: NDArray[np.float64] | None


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Fsc(Result):
    """The Fourier shell correlation of two maps.

    Attributes
    ----------
    values
        For each shell from 0 to box / 2. With a mask, it is corrected for the mask.
    resolution, resolution_at_half
        Where it falls below 0.143 and 0.5: in Å, or in pixels if `pixel_size` is 0.
    resolution_is_limit
        It never falls below 0.143, so that `resolution` is only the limit of the sampling.
    correlation, scale
        Of `fsc`: Pearson's coefficient of the voxels, and the first map's slope against the other.
    unmasked, masked, randomised
        With a mask: the curves from which the corrected one is made.
    """

    values: NDArray[np.float64]
    box: int
    pixel_size: float
    resolution: float | None
    resolution_at_half: float | None
    resolution_is_limit: bool
    correlation: float | None = None
    scale: float | None = None
    unmasked: NDArray[np.float64] | None
    masked: NDArray[np.float64] | None
    randomised: NDArray[np.float64] | None

    @property
    def frequency(self) -> NDArray[np.float64]:
        """Of each shell: per Å, or per pixel if `pixel_size` is 0."""
        return np.arange(len(self.values), dtype=np.float64) / (self.box * (self.pixel_size or 1))


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class SharpenedMap(Result):
    """A post-processed cryo-EM map.

    Attributes
    ----------
    values, masked, mask
        The sharpened map as [z, y, x], its product with the mask, and the mask.
    b_factor
        In Å², as it was given or fitted.
    fsc
        Of the half maps, with their resolution.
    """

    values: Any
    masked: Any
    mask: Any
    b_factor: float
    fsc: Fsc


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Mask(Result):
    """A soft mask.

    Attributes
    ----------
    values
        From 0 to 1, as [z, y, x].
    share
        Of the box in which the mask is above a half.
    lowpass, ini_threshold, extend_inimask, width_soft_edge
        The keywords, as they were given or chosen.
    """

    values: Any
    box: int
    pixel_size: float
    share: float
    lowpass: float | None
    ini_threshold: float | None
    extend_inimask: float | None
    width_soft_edge: float | None


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Projections(Result):
    """The images of particles, made from a cryo-EM map.

    Attributes
    ----------
    values
        As [image, y, x].
    rows
        For each image, the row of its particle, counted from 1.
    """

    values: Any
    box: int
    pixel_size: float
    rows: NDArray[np.uint32]


def make_map(
    fields: dict[str, Any], arrays: dict[str, Any], adopt: Callable[[Any], Any] = np.asarray
) -> Map:
    """`adopt` gives the maps of classes, which come as NumPy's, the kind of the others."""
    classes = {}
    for number, own in fields.pop("classes").items():
        has_maps = own["values"] is not None
        own["values"] = adopt(own["values"]) if has_maps else None
        own["halves"] = None if own["halves"][0] is None else tuple(map(adopt, own["halves"]))
        classes[number] = Map(**{**fields, **own})
    halves = (arrays["half1_into"], arrays["half2_into"]) if "half1_into" in arrays else None
    return Map(values=arrays.get("into"), halves=halves, classes=classes or None, **fields)


def make_slices(fields: dict[str, Any], arrays: dict[str, Any]) -> Slices:
    return Slices(values=arrays.get("into"), **fields)


def make_volume(fields: dict[str, Any], arrays: dict[str, Any]) -> Volume:
    return Volume(values=arrays.get("into"), counts=arrays.get("counts_into"), **fields)
