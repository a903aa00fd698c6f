# scripts/python_reference.py writes this file from the tables of options.

from collections.abc import Sequence
from typing import Any, Literal, TypedDict

from ._types import Array, Name, Names, Progress, Range, Source, Sources, Span, Values

class Fourier(TypedDict, total=False):
    passthrough: Names | None
    """A .cs file with the input's other fields"""
    output: Name | None
    """The map: .mrc or .vol"""
    data_dir: Name | None
    """Where to look first for the stacks"""
    half_maps: bool | None
    """Also write _half1, _half2, _fsc.star and _fsc.svg"""
    prepare_fsc: Name | None
    """Also write ROOT_1_recons.vol and ROOT_2_recons.vol"""
    subset: int | None
    """Only half 1 or half 2; 0 takes both. Range: 1 to 2"""
    class_: int | None
    """Only this class, counted from 1 in a .cs file too. Range: at least 0"""
    each_class: bool | None
    """Write a map of each class, as _class001 and so on"""
    rows: Source | Sequence[int] | None
    """Only these rows of the table: their numbers from 1, a bool for each row, or a text file"""
    select: Values | Names | None
    """Only the rows with these values: a dict of a value, or a list of them, for each column"""
    weight: bool | None
    """Weigh each row by its weight column"""
    fom_weighting: bool | None
    """Weigh each row by rlnParticleFigureOfMerit"""
    ignore_columns: Names | None
    """Treat these columns as absent"""
    sampling: float | None
    """The images' pixel size (in Å) [the input's]. Range: 0.001 to 1e+06"""
    angpix: float | None
    """The map's pixel size (in Å) [that of the first optics group]. Range: 0.001 to 1e+06"""
    newbox: int | None
    """The map's box [that of the first optics group]. Range: 4 to 4096"""
    bin: int | None
    """Make the map's voxels this many pixels wide [1]. Range: 1 to 16"""
    invert: bool | None
    """Negate the images, for dark particles on a light ground"""
    keep_background: bool | None
    """Do not subtract the mean of each image's corners before padding it"""
    skip_bad_images: bool | None
    """Leave out and list the images that are not finite, blank or far from the rest"""
    tomograms: Name | None
    """The table of tomograms, if the input is no optimisation set"""
    box: int | None
    """Cut images of this box from the tilt series (in pixels) [read the particles' stacks]. Range:
    4 to 4096"""
    interpolation: Literal["blob", "nearest", "trilinear"] | None
    """As in Xmipp or as in RELION [blob]"""
    blob: float | tuple[float, int] | tuple[float, int, float] | None
    """Radius in padded voxels, order, alpha [1.9 0 15]. Range: 0.5 to 8"""
    padding: float | tuple[float, float] | None
    """Of the images and of the volume [2 2]. Range: 1 to 8"""
    max_resolution: float | None
    """The cutoff (in cycles per pixel) [0.5]. Range: 0.001 to 0.5"""
    maxres: float | None
    """The cutoff (in Å) [Nyquist]. Range: at least 0.001"""
    fsc: Source | None
    """A Wiener filter from the FSC of each shell, or from a STAR table of it"""
    iter: int | None
    """0 omits the division by the weights [1]"""
    xmipp_compatible: bool | None
    """Xmipp's map to the letter, with its scale and CTF division"""
    ctf_mode: Literal["off", "least-squares", "divide", "automatic"] | None
    """How to correct for the CTF and the aberrations [least-squares]"""
    minCTF: float | None
    """The smallest CTF to divide by; implies divide [0.01]. Range: 1e-06 to 1"""
    phaseFlipped: bool | None
    """The images' signs are corrected already"""
    only_flip_phases: bool | None
    """Correct the signs only"""
    ctf_intact_first_peak: bool | None
    """Leave the CTF uncorrected up to its first peak"""
    ewald: bool | None
    """Correct for its curvature, and so for the CTF"""
    sym: Name | None
    """Cn, Dn, T, O, I, I1 to I4, or a file of axes. Dnx and Dny name the two-fold axis of Dn, which
    is y for a .cs file and otherwise x [c1]"""
    nr_helical_asu: int | None
    """Helical units in each box [1]. Range: 1 to 10000"""
    helical_rise: float | None
    """The rise of one unit (in Å) [0]. Range: -1e+06 to 1e+06"""
    helical_twist: float | None
    """Its twist, positive for a right-handed helix (in degrees) [0]. Range: -360 to 360"""
    batchSize: int | None
    """Images in a batch [by the machine]. Range: at least 0"""
    mpiPrefetch: int | None
    """Batches in flight [by the machine]. Range: at least 0"""
    checkpoint: Name | None
    """Save here at intervals, and before ending on Ctrl-C. The same call then goes on from it"""
    checkpoint_interval: float | None
    """The time between two saves (in seconds) [600]. Range: at least 0.001"""
    mask_diameter: float | None
    """The particle's diameter (in Å). Range: at least 0.001"""
    width_mask_edge: int | None
    """The mask's soft edge (in pixels) [3]. Range: at least 1"""
    sectors: int | None
    """Sectors in which the beams are masked [2]. Range: 1 to 180"""
    reverse_curvature: bool | None
    """For data of the other hand"""
    skip_mask: bool | None
    """Do not mask the beams"""
    skip_weighting: bool | None
    """Do not allow for the beams' overlap"""
    strict: bool | None
    """Make each warning an error"""
    overwrite: bool | None
    """Replace files that Asterism did not write as such outputs, and remove files of other settings
    from a folder or pattern"""
    report: Name | None
    """Which tasks ran where, and for how long"""
    trace: Name | None
    """A timeline of the tasks, for Perfetto"""
    preview: Name | None
    """A picture of the result"""
    particles: Any | None
    """For an array of images: a column of each of rot, tilt, psi and more, or what starfile.read
    returns"""
    optics: Values | Sequence[Values] | None
    """For columns of particles with a CTF: a dict of kilovolts, cs_millimetres, amplitude_contrast
    and more, or one for each optics group"""
    ctf: bool | None
    """Whether to correct for the CTF and the aberrations [if the input has a CTF]"""
    no_ctf: bool | None
    """Leave them uncorrected"""
    skip_gridding: bool | None
    """Trilinear insertion, with RELION's defaults"""
    fast: bool | None
    """Nearest-voxel insertion, with the blob applied at the end"""
    pad: float | None
    """Both paddings"""
    out: Array | None
    """An array or tensor of float32 that takes the result"""
    progress: Progress | bool | None
    """A function of (done, total, unit), or whether to show a bar [in a terminal or a notebook]"""

class Postprocess(TypedDict, total=False):
    output: Name | None
    """Write ROOT.mrc, ROOT_masked.mrc, ROOT.star and ROOT.svg"""
    angpix: float | None
    """The calibrated pixel size (in Å) [from the headers]. Range: 0.001 to 1e+06"""
    mask: Source | bool | None
    """A map from 0 to 1; True or 'auto' makes one, and False or 'none' takes none [auto]"""
    mask_lowpass: float | None
    """Filter the map to this resolution first; 0 leaves it as it is (in Å) [15, or 4 voxels if that
    is more]. Range: at least 0"""
    inimask_threshold: float | None
    """The least density inside the mask [from the map's histogram]. Range: -1e+30 to 1e+30"""
    extend_inimask: float | None
    """Grow the mask by this much, or shrink it if this is negative (in voxels) [5 Å, and at least
    2]. Range: -120 to 120"""
    width_mask_edge: float | None
    """The width of its cosine edge (in voxels) [10 Å, and at least 5]. Range: 0 to 120"""
    force_mask: bool | None
    """Keep the masked curve even if the unmasked one reaches further"""
    ignore_origin: bool | None
    """Take the mask and the maps voxel by voxel, wherever their headers put them"""
    randomize_at_fsc: float | None
    """Make phases random from where the unmasked FSC falls below this [0.8]. Range: 0.15 to 1"""
    mtf: Name | None
    """Divide by the detector's MTF, from this STAR table"""
    mtf_angpix: float | None
    """The detector's pixel size (in Å) [the map's]. Range: 0.001 to 1e+06"""
    skip_fsc_weighting: bool | None
    """Do not weigh the shells by their FSC"""
    bfactor: float | Literal["auto"] | None
    """Negative to sharpen; auto fits it (in Å²) [auto]. Range: -100000 to 100000"""
    autob_lowres: float | None
    """The lowest resolution in the fit (in Å) [10]. Range: at least 0.001"""
    autob_highres: float | None
    """The highest resolution in the fit (in Å) [Nyquist]. Range: at least 0"""
    low_pass: float | None
    """Filter the result to this resolution; 0 does not, and -1 takes the map's own (in Å) [0].
    Range: -1e+06 to 1e+06"""
    filter_edge_width: int | None
    """That filter's cosine edge (in shells) [2]. Range: 0 to 10000"""
    strict: bool | None
    """Make each warning an error"""
    overwrite: bool | None
    """Replace files that Asterism did not write as such outputs, and remove files of other settings
    from a folder or pattern"""
    preview: Name | None
    """A picture of the result"""
    out: Array | None
    """An array or tensor of float32 that takes the result"""

class Mask(TypedDict, total=False):
    output: Name | None
    """The mask: .mrc or .vol"""
    angpix: float | None
    """The pixel size (in Å) [from the header]. Range: 0.001 to 1e+06"""
    lowpass: float | None
    """Filter the map to this resolution first; 0 leaves it as it is (in Å) [15, or 4 voxels if that
    is more]. Range: at least 0"""
    ini_threshold: float | None
    """The least density inside the mask [from the map's histogram]. Range: -1e+30 to 1e+30"""
    extend_inimask: float | None
    """Grow the mask by this much, or shrink it if this is negative (in voxels) [5 Å, and at least
    2]. Range: -120 to 120"""
    width_soft_edge: float | None
    """The width of its cosine edge (in voxels) [10 Å, and at least 5]. Range: 0 to 120"""
    and_: Source | None
    """Keep only where this map is above the threshold too"""
    or_: Source | None
    """Add where this map is above the threshold"""
    and_not: Source | None
    """Keep only where this map is below the threshold"""
    or_not: Source | None
    """Add where this map is below the threshold"""
    ignore_origin: bool | None
    """Take that map voxel by voxel, wherever its header puts it"""
    helix: bool | None
    """Keep only the middle of the box along z"""
    z_percentage: float | None
    """The share of the box that it keeps [0.3]. Range: 0.001 to 1"""
    invert: bool | None
    """Write 1 minus the mask"""
    box_size: int | None
    """Make a spherical mask in a box of this size. Range: 2 to 4096"""
    inner_radius: float | None
    """The radius of its hollow (in voxels) [0]. Range: at least 0"""
    outer_radius: float | None
    """Its radius (in voxels) [half the box, less the soft edge]. Range: at least 0"""
    center_x: float | None
    """Its centre, from the middle of the box (in voxels) [0]. Range: -100000 to 100000"""
    center_y: float | None
    """The same along y (in voxels) [0]. Range: -100000 to 100000"""
    center_z: float | None
    """The same along z (in voxels) [0]. Range: -100000 to 100000"""
    strict: bool | None
    """Make each warning an error"""
    overwrite: bool | None
    """Replace files that Asterism did not write as such outputs, and remove files of other settings
    from a folder or pattern"""
    preview: Name | None
    """A picture of the result"""
    out: Array | None
    """An array or tensor of float32 that takes the result"""

class Project(TypedDict, total=False):
    output: Name | None
    """Write ROOT.mrcs and ROOT.star; or only the images, to an .mrc file"""
    mask: Source | None
    """Multiply the map by this one first"""
    ignore_origin: bool | None
    """Take the mask even if its header puts it elsewhere"""
    angpix: float | None
    """The map's pixel size (in Å) [its header's, or the images']. Range: 0.001 to 1e+06"""
    maxres: float | None
    """The cutoff (in Å) [Nyquist]. Range: at least 0.001"""
    passthrough: Names | None
    """A .cs file with their other fields"""
    ignore_columns: Names | None
    """Treat these columns as absent"""
    sampling: float | None
    """The images' pixel size (in Å) [the particles', or the map's]. Range: 0.001 to 1e+06"""
    subtract: bool | None
    """Give each particle's own image less its projection"""
    scale: float | None
    """Multiply the map by this, and do not compare it with the images [1, or what fits the images
    of `subtract`]. Range: -1e+30 to 1e+30"""
    data_dir: Name | None
    """Where to look first for their stacks"""
    invert: bool | None
    """Negate those images first, for dark particles on a light ground"""
    rows: Source | Sequence[int] | None
    """Only these rows of the table: their numbers from 1, a bool for each row, or a text file"""
    select: Values | Names | None
    """Only the rows with these values: a dict of a value, or a list of them, for each column"""
    ctf_phase_flip: bool | None
    """Take the CTF's size without its sign, as in phase-flipped images"""
    ctf_intact_first_peak: bool | None
    """Leave the CTF out up to its first peak"""
    strict: bool | None
    """Make each warning an error"""
    overwrite: bool | None
    """Replace files that Asterism did not write as such outputs, and remove files of other settings
    from a folder or pattern"""
    report: Name | None
    """Which tasks ran where, and for how long"""
    trace: Name | None
    """A timeline of the tasks, for Perfetto"""
    preview: Name | None
    """A picture of the result"""
    optics: Values | Sequence[Values] | None
    """For columns of particles with a CTF: a dict of kilovolts, cs_millimetres, amplitude_contrast
    and more, or one for each optics group"""
    ctf: bool | None
    """Whether to apply the CTF and the aberrations [if there is a CTF]"""
    out: Array | None
    """An array or tensor of float32 that takes the result"""
    progress: Progress | bool | None
    """A function of (done, total, unit), or whether to show a bar [in a terminal or a notebook]"""

class MapProjector(TypedDict, total=False):
    angpix: float | None
    """The map's pixel size (in Å) [its header's, or the images']. Range: 0.001 to 1e+06"""
    maxres: float | None
    """The cutoff (in Å) [Nyquist]. Range: at least 0.001"""
    passthrough: Names | None
    """A .cs file with their other fields"""
    ignore_columns: Names | None
    """Treat these columns as absent"""
    sampling: float | None
    """The images' pixel size (in Å) [the particles', or the map's]. Range: 0.001 to 1e+06"""
    scale: float | None
    """Multiply the map by this, and do not compare it with the images [1, or what fits the images
    of `subtract`]. Range: -1e+30 to 1e+30"""
    rows: Source | Sequence[int] | None
    """Only these rows of the table: their numbers from 1, a bool for each row, or a text file"""
    select: Values | Names | None
    """Only the rows with these values: a dict of a value, or a list of them, for each column"""
    ctf_phase_flip: bool | None
    """Take the CTF's size without its sign, as in phase-flipped images"""
    ctf_intact_first_peak: bool | None
    """Leave the CTF out up to its first peak"""
    optics: Values | Sequence[Values] | None
    """For columns of particles with a CTF: a dict of kilovolts, cs_millimetres, amplitude_contrast
    and more, or one for each optics group"""
    ctf: bool | None
    """Whether to apply the CTF and the aberrations [if there is a CTF]"""

class Backproject(TypedDict, total=False):
    flats: Source | None
    """Open-beam frames, named in the same ways [from the input]"""
    flats_after: Source | None
    """Those taken after the views; the two series are interpolated"""
    darks: Source | None
    """Dark frames [from the input, or zero]"""
    angles: Source | None
    """A text or .npy file, file.txt::COLUMN, or file.h5::/path [from the input]"""
    angle_unit: Literal["degrees", "radians"] | None
    """The unit of the angles [the file's own, or degrees]"""
    overall_angle: float | None
    """Even steps over this angle; negative reverses (in degrees) [180 or 360, as the views show].
    Range: -1e+06 to 1e+06"""
    views: Range | list[int | Range] | Array | None
    """Only these, counted from 0: a range, or a list of numbers or of ranges [all]"""
    image_keys: Name | None
    """file.h5::/path of NXtomo's image_key [from the input]"""
    sinogram: bool | None
    """Each page is a sinogram; of line integrals, unless `transmission`, `flats` or `air_region` is
    given"""
    remove_zingers: float | bool | None
    """Replace spots that exceed the median around them by this fraction [off; 0.1 if True]. Range:
    0.001 to 100"""
    air_region: tuple[int, int] | None
    """Columns that never see the sample, without TO. They correct the dose, and stand for missing
    flats"""
    subtract_background: bool | None
    """Take the level at the edge of each row for that of air"""
    bin: int | None
    """Average N x N pixels; all other options stay in detector pixels [1]. Range: 1 to 64"""
    remove_rings: int | bool | None
    """By sorting, with a median over this many columns; -1 takes 21, or fewer if the views are
    under 512 wide [off; -1 if True]. Range: 3 to 91"""
    delta_beta: float | None
    """Apply Paganin's filter for this material. Range: 0.001 to 1e+07"""
    energy: float | None
    """The photons' energy (in keV) [from the input]. Range: 0.01 to 2000"""
    distance: float | None
    """From the sample to the detector (in metres) [from the input]. Range: 1e-09 to 1000"""
    pixel_size: float | None
    """Makes the values per metre, not per pixel (in metres). Range: 1e-12 to 0.1"""
    center: float | Literal["auto"] | tuple[float | Literal["auto"], float] | None
    """Where the origin lands; pixel i covers i to i + 1 [auto, and height / 2]. Range: -1e+06 to
    1e+06"""
    lamino_angle: float | None
    """Between the axis and the beam; 90 is tomography (in degrees) [90]"""
    projection_offset: tuple[int, int] | None
    """Of cropped frames on the detector [0,0]. Range: -1e+06 to 1e+06"""
    roll_angle: float | Literal["auto"] | None
    """Of the axis about the beam; auto measures it (in degrees) [0]. Range: -180 to 180"""
    half_acquisition: bool | None
    """A whole turn with the axis near an edge [if the file or the views show it]"""
    no_half_acquisition: bool | None
    """Never take the scan for one"""
    geometry: Literal["parallel", "fanflat", "cone", "parallel3d_vec", "cone_vec"] | None
    """The kind of beam; with fanflat, each row has a fan of its own [what the input states, or
    parallel]"""
    vectors: Source | None
    """For the vector forms: twelve numbers on a line for each view"""
    detector_width: float | None
    """Of one detector pixel [1]. Range: 1e-12 to 1e+12"""
    detector_height: float | None
    """Of one detector pixel [its width]. Range: 1e-12 to 1e+12"""
    source_origin: float | None
    """From the source to the axis. Range: 1e-12 to 1e+12"""
    origin_detector: float | None
    """From the axis to the detector. Range: -1e+12 to 1e+12"""
    source_offset: float | None
    """How far the source lies beside the axis, towards the last column [0]. Range: -1e+12 to
    1e+12"""
    voxel_size: float | None
    """The side of a voxel [the width of a pixel at the axis]. Range: 1e-12 to 1e+12"""
    reverse_rotation: bool | None
    """Negate every angle"""
    output: Name | None
    """.tif, .h5, .mrc, or slice-%05d.tif for a file each"""
    output_type: Literal["float32", "uint16", "uint8"] | None
    """The type of the stored voxels [float32]"""
    output_window: tuple[float, float] | None
    """The values that become 0 and the largest integer [the least and the most of all slices].
    Range: -1e+30 to 1e+30"""
    circular_mask: float | bool | None
    """Set voxels to 0 beyond this fraction of the field of view's radius [off; 1 if True]. Range:
    0.01 to 2"""
    x_region: Range | None
    """In voxels from the axis; TO is left out [the detector's width]"""
    y_region: Range | None
    """The same for the rows of a slice"""
    region: Range | None
    """The values of `parameter` [a slice for each detector row]"""
    parameter: Literal["z", "x-center", "lamino-angle", "roll-angle"] | None
    """What changes from slice to slice [z]"""
    z: float | None
    """Only the slice at this height, or the one that a sweep repeats [0]. Range: -1e+06 to 1e+06"""
    method: Literal["direct", "fourier"] | None
    """Where the views are summed; fourier is faster for large slices of tomography [direct]"""
    filter: Literal["ramp", "shepp-logan", "cosine", "hamming", "hann", "parzen", "butterworth", "none"] | None
    """The window of the ramp [ramp]"""
    padding: Literal["edge", "zero"] | None
    """Of the rows for the filter [edge]"""
    strict: bool | None
    """Make each warning an error"""
    overwrite: bool | None
    """Replace files that Asterism did not write as such outputs, and remove files of other settings
    from a folder or pattern"""
    report: Name | None
    """Which tasks ran where, and for how long"""
    trace: Name | None
    """A timeline of the tasks, for Perfetto"""
    preview: Name | None
    """A picture of the result"""
    transmission: bool | None
    """The input needs no flat, only the logarithm"""
    line_integrals: bool | None
    """The input needs no flat and no logarithm"""
    out: Array | None
    """An array or tensor of float32 that takes the result"""
    progress: Progress | bool | None
    """A function of (done, total, unit), or whether to show a bar [in a terminal or a notebook]"""

class Sart(TypedDict, total=False):
    flats: Source | None
    """Open-beam frames, named in the same ways [from the input]"""
    flats_after: Source | None
    """Those taken after the views; the two series are interpolated"""
    darks: Source | None
    """Dark frames [from the input, or zero]"""
    angles: Source | None
    """A text or .npy file, file.txt::COLUMN, or file.h5::/path [from the input]"""
    angle_unit: Literal["degrees", "radians"] | None
    """The unit of the angles [the file's own, or degrees]"""
    overall_angle: float | None
    """Even steps over this angle; negative reverses (in degrees) [180 or 360, as the views show].
    Range: -1e+06 to 1e+06"""
    views: Range | list[int | Range] | Array | None
    """Only these, counted from 0: a range, or a list of numbers or of ranges [all]"""
    image_keys: Name | None
    """file.h5::/path of NXtomo's image_key [from the input]"""
    sinogram: bool | None
    """Each page is a sinogram; of line integrals, unless `transmission`, `flats` or `air_region` is
    given"""
    remove_zingers: float | bool | None
    """Replace spots that exceed the median around them by this fraction [off; 0.1 if True]. Range:
    0.001 to 100"""
    air_region: tuple[int, int] | None
    """Columns that never see the sample, without TO. They correct the dose, and stand for missing
    flats"""
    subtract_background: bool | None
    """Take the level at the edge of each row for that of air"""
    bin: int | None
    """Average N x N pixels; all other options stay in detector pixels [1]. Range: 1 to 64"""
    remove_rings: int | bool | None
    """By sorting, with a median over this many columns; -1 takes 21, or fewer if the views are
    under 512 wide [off; -1 if True]. Range: 3 to 91"""
    delta_beta: float | None
    """Apply Paganin's filter for this material. Range: 0.001 to 1e+07"""
    energy: float | None
    """The photons' energy (in keV) [from the input]. Range: 0.01 to 2000"""
    distance: float | None
    """From the sample to the detector (in metres) [from the input]. Range: 1e-09 to 1000"""
    pixel_size: float | None
    """Makes the values per metre, not per pixel (in metres). Range: 1e-12 to 0.1"""
    geometry: Literal["parallel", "fanflat", "parallel_vec", "fanflat_vec"] | None
    """The kind of beam [what the input states, or parallel]"""
    vectors: Source | None
    """For the vector forms: six numbers on a line for each view"""
    detector_width: float | None
    """Of one detector pixel [1]. Range: 1e-12 to 1e+12"""
    source_origin: float | None
    """From the source to the axis. Range: 1e-12 to 1e+12"""
    origin_detector: float | None
    """From the axis to the detector. Range: -1e+12 to 1e+12"""
    center: float | Literal["auto"] | tuple[float | Literal["auto"], float] | None
    """Where the axis lands; pixel i covers i to i + 1 (in detector pixels) [auto; width / 2 if a
    fan of less than a whole turn does not show it]. Range: -1e+06 to 1e+06"""
    roll_angle: float | Literal["auto"] | None
    """Of the axis about the beam; auto measures it (in degrees) [0]. Range: -180 to 180"""
    half_acquisition: bool | None
    """A whole turn with the axis near an edge [if the file or the views show it]"""
    no_half_acquisition: bool | None
    """Never take the scan for one"""
    output: Name | None
    """.tif, .h5, .mrc, or slice-%05d.tif for a file each"""
    output_type: Literal["float32", "uint16", "uint8"] | None
    """The type of the stored voxels [float32]"""
    output_window: tuple[float, float] | None
    """The values that become 0 and the largest integer [the least and the most of all slices].
    Range: -1e+30 to 1e+30"""
    circular_mask: float | bool | None
    """Set voxels to 0 beyond this fraction of the field of view's radius [off; 1 if True]. Range:
    0.01 to 2"""
    rows: Span | None
    """Only the slice of this detector row, or those up to TO, which is left out [all]"""
    size: int | tuple[int, int] | None
    """Columns and rows of a slice [the field of view]"""
    voxel_size: float | None
    """The side of a voxel [1, times `bin`]. Range: 1e-12 to 1e+12"""
    flip_rows: bool | None
    """Give the rows backproject's order. Otherwise they have ASTRA's, its reverse"""
    sweeps: int | None
    """Passes over all views [1; with `tolerance`, 100]. Range: 1 to 1e+06"""
    iterations: int | None
    """Or single views, as ASTRA counts. Range: 1 to 1e+10"""
    tolerance: float | None
    """Stop a slice once its residual is this fraction of its sinogram's norm"""
    relaxation: float | None
    """Between 0 and 2; about 0.25 suits noisy data [1, as in ASTRA]"""
    order: Name | Sequence[int] | None
    """Of the views: 'golden', 'sequential', 'random', their numbers from 0, or a file of those
    [golden]"""
    seed: int | None
    """For the random order [0]"""
    min: float | None
    """A lower bound, applied after every view. Range: -1e+38 to 1e+38"""
    max: float | None
    """An upper bound. Range: -1e+38 to 1e+38"""
    mask: Source | None
    """An image that is 0 where voxels take no part"""
    sinogram_mask: Source | None
    """A sinogram that is 0 where rays take no part; one, or one for each slice"""
    start: Source | None
    """One image, or one for each slice; an earlier output continues its run [zeros]"""
    checkpoint: Name | None
    """Save here at intervals, and before ending on Ctrl-C. The same call then goes on from it"""
    checkpoint_interval: float | None
    """The time between two saves (in seconds) [600]. Range: at least 0.001"""
    strict: bool | None
    """Make each warning an error"""
    overwrite: bool | None
    """Replace files that Asterism did not write as such outputs, and remove files of other settings
    from a folder or pattern"""
    report: Name | None
    """Which tasks ran where, and for how long"""
    trace: Name | None
    """A timeline of the tasks, for Perfetto"""
    preview: Name | None
    """A picture of the result"""
    transmission: bool | None
    """The input needs no flat, only the logarithm"""
    line_integrals: bool | None
    """The input needs no flat and no logarithm"""
    out: Array | None
    """An array or tensor of float32 that takes the result"""
    progress: Progress | bool | None
    """A function of (done, total, unit), or whether to show a bar [in a terminal or a notebook]"""

class Solve(TypedDict, total=False):
    flats: Source | None
    """Open-beam frames, named in the same ways [from the input]"""
    flats_after: Source | None
    """Those taken after the views; the two series are interpolated"""
    darks: Source | None
    """Dark frames [from the input, or zero]"""
    angles: Source | None
    """A text or .npy file, file.txt::COLUMN, or file.h5::/path [from the input]"""
    angle_unit: Literal["degrees", "radians"] | None
    """The unit of the angles [the file's own, or degrees]"""
    overall_angle: float | None
    """Even steps over this angle; negative reverses (in degrees) [180 or 360, as the views show].
    Range: -1e+06 to 1e+06"""
    views: Range | list[int | Range] | Array | None
    """Only these, counted from 0: a range, or a list of numbers or of ranges [all]"""
    image_keys: Name | None
    """file.h5::/path of NXtomo's image_key [from the input]"""
    sinogram: bool | None
    """Each page is a sinogram; of line integrals, unless `transmission`, `flats` or `air_region` is
    given"""
    remove_zingers: float | bool | None
    """Replace spots that exceed the median around them by this fraction [off; 0.1 if True]. Range:
    0.001 to 100"""
    air_region: tuple[int, int] | None
    """Columns that never see the sample, without TO. They correct the dose, and stand for missing
    flats"""
    subtract_background: bool | None
    """Take the level at the edge of each row for that of air"""
    bin: int | None
    """Average N x N pixels; all other options stay in detector pixels [1]. Range: 1 to 64"""
    remove_rings: int | bool | None
    """By sorting, with a median over this many columns; -1 takes 21, or fewer if the views are
    under 512 wide [off; -1 if True]. Range: 3 to 91"""
    delta_beta: float | None
    """Apply Paganin's filter for this material. Range: 0.001 to 1e+07"""
    energy: float | None
    """The photons' energy (in keV) [from the input]. Range: 0.01 to 2000"""
    distance: float | None
    """From the sample to the detector (in metres) [from the input]. Range: 1e-09 to 1000"""
    pixel_size: float | None
    """Makes the values per metre, not per pixel (in metres). Range: 1e-12 to 0.1"""
    center: float | Literal["auto"] | tuple[float | Literal["auto"], float] | None
    """Where the origin lands; pixel i covers i to i + 1 [auto, and height / 2]. Range: -1e+06 to
    1e+06"""
    lamino_angle: float | None
    """Between the axis and the beam; 90 is tomography (in degrees) [90]"""
    projection_offset: tuple[int, int] | None
    """Of cropped frames on the detector [0,0]. Range: -1e+06 to 1e+06"""
    roll_angle: float | Literal["auto"] | None
    """Of the axis about the beam; auto measures it (in degrees) [0]. Range: -180 to 180"""
    half_acquisition: bool | None
    """A whole turn with the axis near an edge [if the file or the views show it]"""
    no_half_acquisition: bool | None
    """Never take the scan for one"""
    geometry: Literal["parallel", "fanflat", "cone", "parallel3d_vec", "cone_vec"] | None
    """The kind of beam; with fanflat, each row has a fan of its own [what the input states, or
    parallel]"""
    vectors: Source | None
    """For the vector forms: twelve numbers on a line for each view"""
    detector_width: float | None
    """Of one detector pixel [1]. Range: 1e-12 to 1e+12"""
    detector_height: float | None
    """Of one detector pixel [its width]. Range: 1e-12 to 1e+12"""
    source_origin: float | None
    """From the source to the axis. Range: 1e-12 to 1e+12"""
    origin_detector: float | None
    """From the axis to the detector. Range: -1e+12 to 1e+12"""
    source_offset: float | None
    """How far the source lies beside the axis, towards the last column [0]. Range: -1e+12 to
    1e+12"""
    voxel_size: float | None
    """The side of a voxel [the width of a pixel at the axis]. Range: 1e-12 to 1e+12"""
    reverse_rotation: bool | None
    """Negate every angle"""
    output: Name | None
    """.tif, .h5, .mrc, or slice-%05d.tif for a file each"""
    output_type: Literal["float32", "uint16", "uint8"] | None
    """The type of the stored voxels [float32]"""
    output_window: tuple[float, float] | None
    """The values that become 0 and the largest integer [the least and the most of all slices].
    Range: -1e+30 to 1e+30"""
    circular_mask: float | bool | None
    """Set voxels to 0 beyond this fraction of the field of view's radius [off; 1 if True]. Range:
    0.01 to 2"""
    x_region: Range | None
    """In voxels from the axis; TO is left out [the detector's width]"""
    y_region: Range | None
    """The same for the rows of a slice"""
    region: Range | None
    """The heights of the slices [a slice for each detector row]"""
    z: float | None
    """Only the slice at this height. Range: -1e+06 to 1e+06"""
    sample_in_regions: bool | None
    """There is nothing outside the regions, so only their voxels are unknowns"""
    algorithm: Literal["sirt", "os-sart", "cgls", "tv"] | None
    """The solver; tv also keeps the total variation small, which suits noise and few views [os-
    sart]"""
    iterations: int | None
    """Passes over all views [10 for os-sart and cgls, and otherwise 100; with `tolerance`, ten
    times that]. Range: 1 to 1e+06"""
    tolerance: float | None
    """Stop once the residual is this fraction of the data's norm"""
    relaxation: float | None
    """For sirt and os-sart; below 2 they converge [1]. Range: 0 to 10"""
    subsets: int | None
    """For os-sart: into how many the views are divided [one for 20 views, and at least 10]. Range:
    1 to 1e+06"""
    tv_weight: float | None
    """A factor on the weight that suits the noise; more gives flatter slices [1]. Range: 1e-06 to
    1e+06"""
    min: float | None
    """A lower bound on the voxels. Range: -1e+38 to 1e+38"""
    max: float | None
    """An upper bound. Range: -1e+38 to 1e+38"""
    start: Source | None
    """Slices like those of the output, such as backproject's [zeros]"""
    checkpoint: Name | None
    """Save here at intervals, and before ending on Ctrl-C. The same call then goes on from it"""
    checkpoint_interval: float | None
    """The time between two saves (in seconds) [600]. Range: at least 0.001"""
    strict: bool | None
    """Make each warning an error"""
    overwrite: bool | None
    """Replace files that Asterism did not write as such outputs, and remove files of other settings
    from a folder or pattern"""
    report: Name | None
    """Which tasks ran where, and for how long"""
    trace: Name | None
    """A timeline of the tasks, for Perfetto"""
    preview: Name | None
    """A picture of the result"""
    transmission: bool | None
    """The input needs no flat, only the logarithm"""
    line_integrals: bool | None
    """The input needs no flat and no logarithm"""
    out: Array | None
    """An array or tensor of float32 that takes the result"""
    progress: Progress | bool | None
    """A function of (done, total, unit), or whether to show a bar [in a terminal or a notebook]"""

class Forward(TypedDict, total=False):
    output: Name | None
    """The line integrals: .tif, .h5, .mrc, or view-%05d.tif for a file each"""
    detector: tuple[int, int] | None
    """Its pixels [the longer side of a slice, and the number of slices]. Range: 1 to 65536"""
    views: int | None
    """How many views, in even steps [as many as columns]. Range: 1 to 1.67772e+07"""
    overall_angle: float | None
    """Their range; negative reverses (in degrees) [180 for parallel tomography, and otherwise 360].
    Range: -1e+06 to 1e+06"""
    angles: Source | None
    """Or a text or .npy file, file.txt::COLUMN, or file.h5::/path"""
    angle_unit: Literal["degrees", "radians"] | None
    """The unit of the angles [the file's own, or degrees]"""
    center: float | tuple[float, float] | None
    """Where the middle of the volume lands; pixel i covers i to i + 1 [the middle]. Range: -1e+06
    to 1e+06"""
    lamino_angle: float | None
    """Between the axis and the beam; 90 is tomography (in degrees) [90]"""
    roll_angle: float | None
    """Of the axis about the beam (in degrees) [0]. Range: -180 to 180"""
    geometry: Literal["parallel", "fanflat", "cone", "parallel3d_vec", "cone_vec"] | None
    """The kind of beam; with fanflat, each row has a fan of its own [what the input states, or
    parallel]"""
    vectors: Source | None
    """For the vector forms: twelve numbers on a line for each view"""
    detector_width: float | None
    """Of one detector pixel [1]. Range: 1e-12 to 1e+12"""
    detector_height: float | None
    """Of one detector pixel [its width]. Range: 1e-12 to 1e+12"""
    source_origin: float | None
    """From the source to the axis. Range: 1e-12 to 1e+12"""
    origin_detector: float | None
    """From the axis to the detector. Range: -1e+12 to 1e+12"""
    source_offset: float | None
    """How far the source lies beside the axis, towards the last column [0]. Range: -1e+12 to
    1e+12"""
    voxel_size: float | None
    """The side of a voxel [the width of a pixel at the axis]. Range: 1e-12 to 1e+12"""
    reverse_rotation: bool | None
    """Negate every angle"""
    strict: bool | None
    """Make each warning an error"""
    overwrite: bool | None
    """Replace files that Asterism did not write as such outputs, and remove files of other settings
    from a folder or pattern"""
    report: Name | None
    """Which tasks ran where, and for how long"""
    trace: Name | None
    """A timeline of the tasks, for Perfetto"""
    preview: Name | None
    """A picture of the result"""
    out: Array | None
    """An array or tensor of float32 that takes the result"""
    progress: Progress | bool | None
    """A function of (done, total, unit), or whether to show a bar [in a terminal or a notebook]"""

class Projector(TypedDict, total=False):
    detector: tuple[int, int] | None
    """Its pixels [the longer side of a slice, and the number of slices]. Range: 1 to 65536"""
    views: int | None
    """How many views, in even steps [as many as columns]. Range: 1 to 1.67772e+07"""
    overall_angle: float | None
    """Their range; negative reverses (in degrees) [180 for parallel tomography, and otherwise 360].
    Range: -1e+06 to 1e+06"""
    angles: Source | None
    """Or a text or .npy file, file.txt::COLUMN, or file.h5::/path"""
    angle_unit: Literal["degrees", "radians"] | None
    """The unit of the angles [the file's own, or degrees]"""
    center: float | tuple[float, float] | None
    """Where the middle of the volume lands; pixel i covers i to i + 1 [the middle]. Range: -1e+06
    to 1e+06"""
    lamino_angle: float | None
    """Between the axis and the beam; 90 is tomography (in degrees) [90]"""
    roll_angle: float | None
    """Of the axis about the beam (in degrees) [0]. Range: -180 to 180"""
    geometry: Literal["parallel", "fanflat", "cone", "parallel3d_vec", "cone_vec"] | None
    """The kind of beam; with fanflat, each row has a fan of its own [what the input states, or
    parallel]"""
    vectors: Source | None
    """For the vector forms: twelve numbers on a line for each view"""
    detector_width: float | None
    """Of one detector pixel [1]. Range: 1e-12 to 1e+12"""
    detector_height: float | None
    """Of one detector pixel [its width]. Range: 1e-12 to 1e+12"""
    source_origin: float | None
    """From the source to the axis. Range: 1e-12 to 1e+12"""
    origin_detector: float | None
    """From the axis to the detector. Range: -1e+12 to 1e+12"""
    source_offset: float | None
    """How far the source lies beside the axis, towards the last column [0]. Range: -1e+12 to
    1e+12"""
    voxel_size: float | None
    """The side of a voxel [the width of a pixel at the axis]. Range: 1e-12 to 1e+12"""
    reverse_rotation: bool | None
    """Negate every angle"""

class Integrate(TypedDict, total=False):
    config: Name | None
    """A JSON file of pyFAI-integrate's, whose settings the other options override"""
    frames: Span | None
    """Only this frame, counted from 0, or those up to TO, which is left out [all]"""
    channel: str | int | None
    """Of a file with several channels: a name such as threshold_1, or a number from 0"""
    mask: Sources | None
    """An image that is not 0 at bad pixels, or a list of them. The detector's gaps and the files'
    own masks also hold"""
    valid_range: tuple[float | None, float | None] | None
    """The least and the greatest valid value; one may be None [the file's]"""
    dummy: float | None
    """A value that marks a bad pixel, besides the detector's own markers. Range: -3.40282e+38 to
    3.40282e+38"""
    delta_dummy: float | None
    """How far from it a value may be [0]. Range: 0 to 3.40282e+38"""
    follow: bool | None
    """Integrate the frames of a running scan as they appear, until it ends or is interrupted"""
    follow_timeout: float | None
    """The time without new data after which the scan counts as over (in seconds) [60, or 2 once the
    writer of a SWMR file has closed it]. Range: at least 0.01"""
    poni: Name | Values | Sequence[Name] | Sequence[Values] | None
    """pyFAI's calibration as a file, or as a dict of distance, poni, rotation, wavelength, and
    detector or pixel. A list with one for each input or frame merges them"""
    orientation: int | None
    """Of the detector; a file from Dioptas that has none needs 2 [the PONI file's, or 3]. Range: 1
    to 4"""
    wavelength: float | None
    """The wavelength (in Å) [the PONI file's]. Range: 0.001 to 10000"""
    wavelengths: Source | None
    """A wavelength for each frame, given like `monitor` (in Å) [the frames' own, if those differ
    from each other]"""
    energies: Source | None
    """Or an energy for each frame (in keV)"""
    output: Name | None
    """.dat, .xy, .xye or .chi for one curve; curve-%04d.dat, {name}.dat or a folder/ for many; or
    .h5 (NeXus)"""
    sum: bool | None
    """Add the frames' sums up to one curve, their mean; with {name}, one for each input"""
    npt: int | None
    """Radial bins [1000]. Range: 1 to 1.67772e+07"""
    npt_azim: int | None
    """Azimuthal bins, which make a cake, or with one radial bin a curve along the azimuth"""
    log_radial: bool | None
    """Give the radial bins equal widths in the logarithm of the unit"""
    unit: Name | None
    """q_nm^-1, q_A^-1, 2th_deg, 2th_rad, r_mm, r_m, d_m, d_A, d_nm, d*2_A^-2 or d*2_nm^-2
    [q_nm^-1]"""
    radial_range: tuple[float, float] | None
    """In that unit [all that is not masked]"""
    azimuth_range: tuple[float, float] | None
    """It may pass 180, as 170,190 does (in degrees) [all]. Range: -720 to 720"""
    split: Literal["no", "bbox", "full"] | None
    """How a pixel is shared between bins [bbox; no with `sigma_clip`, full with `median`]"""
    empty: float | None
    """What an empty bin holds [0]"""
    dark: Sources | None
    """An image to subtract; a stack or a quoted pattern is averaged"""
    flat: Sources | None
    """An image of the pixels' sensitivities; likewise"""
    polarization: float | None
    """The factor from -1 to 1; 0 is an unpolarised beam [no correction]. Range: -1 to 1"""
    no_solid_angle: bool | None
    """Leave out the correction for the solid angle"""
    monitor: Sources | None
    """Divides each frame: a text or .npy file, file.h5::/path, a /path in each input, or a key or
    counter of the headers"""
    normalization_factor: float | None
    """Divides every frame [1]. Range: 1e-30 to 1e+30"""
    error_model: Literal["poisson", "azimuthal", "hybrid"] | None
    """hybrid clips as azimuthal and reports as poisson [poisson; with `sigma_clip` azimuthal, or
    hybrid if there is a `variance`]"""
    variance: Sources | None
    """The pixels' variances, in place of Poisson's: an image for each frame, or one for all"""
    variance_floor: float | None
    """The least Poisson variance of a pixel; 1 gives pyFAI's errors [0]. Range: at least 0"""
    median: bool | None
    """Take the median of each bin's pixels, which spots and hot pixels hardly move"""
    sigma_clip: float | bool | None
    """Discard pixels this many standard deviations from their bin's mean [off; 5 if True]. Range:
    at least 0"""
    clip_rounds: int | None
    """How often [5]. Range: 1 to 100"""
    strict: bool | None
    """Make each warning an error"""
    overwrite: bool | None
    """Replace files that Asterism did not write as such outputs, and remove files of other settings
    from a folder or pattern"""
    report: Name | None
    """Which tasks ran where, and for how long"""
    trace: Name | None
    """A timeline of the tasks, for Perfetto"""
    preview: Name | None
    """A picture of the result"""
    energy: float | None
    """In place of the wavelength (in keV)"""
    out: Array | None
    """An array or tensor of float32 that takes the result"""
    progress: Progress | bool | None
    """A function of (done, total, unit), or whether to show a bar [in a terminal or a notebook]"""

class Regrid(TypedDict, total=False):
    frames: Span | None
    """Only this frame, counted from 0, or those up to TO, which is left out [all]"""
    channel: str | int | None
    """Of a file with several channels: a name such as threshold_1, or a number from 0"""
    mask: Sources | None
    """An image that is not 0 at bad pixels, or a list of them. The detector's gaps and the files'
    own masks also hold"""
    valid_range: tuple[float | None, float | None] | None
    """The least and the greatest valid value; one may be None [the file's]"""
    dummy: float | None
    """A value that marks a bad pixel, besides the detector's own markers. Range: -3.40282e+38 to
    3.40282e+38"""
    delta_dummy: float | None
    """How far from it a value may be [0]. Range: 0 to 3.40282e+38"""
    maxi: int | None
    """At most this many frames [all]. Range: at least 1"""
    scan: Name | None
    """How the titles of a BLISS file's scans start ['dscan sz']"""
    scan_len: Name | None
    """The word before their last [1]"""
    angles: Source | None
    """A text or .npy file, file.h5::/path, a /path in each input, or a motor of the EDF headers or
    BLISS scans (in degrees) [ths]"""
    angle_step: float | None
    """What a frame covers; without angles, also the step from 0 (in degrees) [the least gap].
    Range: -360 to 360"""
    axis: str | tuple[float, float, float] | Array | None
    """A rising angle turns the sample about it by the right-hand rule: x+, x-, y+, y-, z+, z-, or
    X,Y,Z. The beam is z, x runs along a row, and y down a column [y-]"""
    distance: float | None
    """From the sample to the detector (in metres). Range: 1e-06 to 1e+06"""
    beam: tuple[float, float] | None
    """Column and row; the first pixel's centre is 0,0"""
    pixel_size: float | None
    """The side of a pixel (in metres) [172e-6]. Range: 1e-09 to 1000"""
    poni: Name | Values | None
    """pyFAI's calibration as a file, or as a dict of distance, poni, rotation, wavelength, and
    detector or pixel"""
    arm: str | Sequence[tuple[str, float]] | None
    """The circles that turn the detector, from the outermost, as in y+:12.5,x-:30 (in degrees)"""
    orientation: int | None
    """Of the detector; a file from Dioptas that has none needs 2 [the PONI file's, or 3]. Range: 1
    to 4"""
    wavelength: float | None
    """The wavelength (in Å) [the PONI file's]. Range: 0.001 to 10000"""
    dark: Source | None
    """An image to subtract; a stack or a quoted pattern is averaged"""
    flat: Source | None
    """An image of the pixels' sensitivities; likewise"""
    monitor: Source | None
    """Divides each frame: a text or .npy file, file.h5::/path, a /path in each input, or a key or
    counter of the headers"""
    output: Name | None
    """.cxi or .h5 with counts and a mask, .npy or .mrc"""
    shape: int | tuple[int, int, int] | None
    """Voxels along each side, or along z, y and x [1024 about q = 0; elsewhere all that the scan
    covers]. Range: at least 1"""
    center: tuple[float, float, float] | Array | Literal["auto"] | None
    """The q of the middle voxel, or auto for the middle of what the scan covers (in 1/Å) [auto if
    the detector is turned out of the beam; else 0]"""
    scale: float | None
    """Pixels to a voxel [1]. Range: 0.1 to 1000"""
    voxel_size: float | tuple[float, float, float] | Array | None
    """In place of `scale`: a voxel's side, or those along x, y and z (in 1/Å)"""
    oversampling_img: int | None
    """Samples along each side of a pixel [7]. Range: 1 to 64"""
    oversampling_rot: int | None
    """Samples across a frame's step [7]. Range: 1 to 1024"""
    empty: float | None
    """What a voxel without samples holds [nan; 0 in MRC]"""
    dry_run: bool | None
    """Check everything, and write nothing"""
    strict: bool | None
    """Make each warning an error"""
    overwrite: bool | None
    """Replace files that Asterism did not write as such outputs, and remove files of other settings
    from a folder or pattern"""
    report: Name | None
    """Which tasks ran where, and for how long"""
    trace: Name | None
    """A timeline of the tasks, for Perfetto"""
    preview: Name | None
    """A picture of the result"""
    energy: float | None
    """In place of the wavelength (in keV)"""
    out: Array | None
    """An array or tensor of float32 that takes the result"""
    progress: Progress | bool | None
    """A function of (done, total, unit), or whether to show a bar [in a terminal or a notebook]"""

class Fsc(TypedDict, total=False):
    mask: Source | None
    """A map from 0 to 1 that multiplies both; the FSC is corrected for it"""
    force_mask: bool | None
    """Keep the masked curve even if the unmasked one reaches further"""
    ignore_origin: bool | None
    """Take the mask and the maps voxel by voxel, wherever their headers put them"""
    angpix: float | None
    """The pixel size (in Å) [from the headers]"""
    output: Name | None
    """Write the curve as a STAR table"""
    plot: Name | None
    """Draw the curve"""
    strict: bool | None
    """Make each warning an error"""
    overwrite: bool | None
    """Replace files that Asterism did not write as such outputs, and remove files of other settings
    from a folder or pattern"""

class Integrator(TypedDict, total=False):
    config: Name | None
    """A JSON file of pyFAI-integrate's, whose settings the other options override"""
    channel: str | int | None
    """Of a file with several channels: a name such as threshold_1, or a number from 0"""
    mask: Sources | None
    """An image that is not 0 at bad pixels, or a list of them. The detector's gaps and the files'
    own masks also hold"""
    valid_range: tuple[float | None, float | None] | None
    """The least and the greatest valid value; one may be None [the file's]"""
    dummy: float | None
    """A value that marks a bad pixel, besides the detector's own markers. Range: -3.40282e+38 to
    3.40282e+38"""
    delta_dummy: float | None
    """How far from it a value may be [0]. Range: 0 to 3.40282e+38"""
    follow: bool | None
    """Integrate the frames of a running scan as they appear, until it ends or is interrupted"""
    follow_timeout: float | None
    """The time without new data after which the scan counts as over (in seconds) [60, or 2 once the
    writer of a SWMR file has closed it]. Range: at least 0.01"""
    orientation: int | None
    """Of the detector; a file from Dioptas that has none needs 2 [the PONI file's, or 3]. Range: 1
    to 4"""
    wavelength: float | None
    """The wavelength (in Å) [the PONI file's]. Range: 0.001 to 10000"""
    wavelengths: Source | None
    """A wavelength for each frame, given like `monitor` (in Å) [the frames' own, if those differ
    from each other]"""
    energies: Source | None
    """Or an energy for each frame (in keV)"""
    sum: bool | None
    """Add the frames' sums up to one curve, their mean; with {name}, one for each input"""
    npt: int | None
    """Radial bins [1000]. Range: 1 to 1.67772e+07"""
    npt_azim: int | None
    """Azimuthal bins, which make a cake, or with one radial bin a curve along the azimuth"""
    log_radial: bool | None
    """Give the radial bins equal widths in the logarithm of the unit"""
    unit: Name | None
    """q_nm^-1, q_A^-1, 2th_deg, 2th_rad, r_mm, r_m, d_m, d_A, d_nm, d*2_A^-2 or d*2_nm^-2
    [q_nm^-1]"""
    radial_range: tuple[float, float] | None
    """In that unit [all that is not masked]"""
    azimuth_range: tuple[float, float] | None
    """It may pass 180, as 170,190 does (in degrees) [all]. Range: -720 to 720"""
    split: Literal["no", "bbox", "full"] | None
    """How a pixel is shared between bins [bbox; no with `sigma_clip`, full with `median`]"""
    empty: float | None
    """What an empty bin holds [0]"""
    dark: Sources | None
    """An image to subtract; a stack or a quoted pattern is averaged"""
    flat: Sources | None
    """An image of the pixels' sensitivities; likewise"""
    polarization: float | None
    """The factor from -1 to 1; 0 is an unpolarised beam [no correction]. Range: -1 to 1"""
    no_solid_angle: bool | None
    """Leave out the correction for the solid angle"""
    normalization_factor: float | None
    """Divides every frame [1]. Range: 1e-30 to 1e+30"""
    error_model: Literal["poisson", "azimuthal", "hybrid"] | None
    """hybrid clips as azimuthal and reports as poisson [poisson; with `sigma_clip` azimuthal, or
    hybrid if there is a `variance`]"""
    variance: Sources | None
    """The pixels' variances, in place of Poisson's: an image for each frame, or one for all"""
    variance_floor: float | None
    """The least Poisson variance of a pixel; 1 gives pyFAI's errors [0]. Range: at least 0"""
    median: bool | None
    """Take the median of each bin's pixels, which spots and hot pixels hardly move"""
    sigma_clip: float | bool | None
    """Discard pixels this many standard deviations from their bin's mean [off; 5 if True]. Range:
    at least 0"""
    clip_rounds: int | None
    """How often [5]. Range: 1 to 100"""
    strict: bool | None
    """Make each warning an error"""
    overwrite: bool | None
    """Replace files that Asterism did not write as such outputs, and remove files of other settings
    from a folder or pattern"""
    report: Name | None
    """Which tasks ran where, and for how long"""
    trace: Name | None
    """A timeline of the tasks, for Perfetto"""
    preview: Name | None
    """A picture of the result"""
    energy: float | None
    """In place of the wavelength (in keV)"""
