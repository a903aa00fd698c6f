#pragma once

#include "cryo/particles/dataset.hpp"

// The steps that complete and check a Dataset.

namespace asterism::cryo {

/// The request of the options, with their selection of rows.
io::ParticleRequest request_with_selection(const DatasetOptions& options);

/// For particles of tilt series, once the stacks are open: finds each tilt in its particle's stack,
/// or places its box in the series. A box that does not fit is left out.
void resolve_tilts(Dataset& data);

/// For a table whose images are in an array. The first makes stacks of the table's names alone, by
/// which the halves are split and checked as for files. The second puts the array in their place.
void name_stacks(const Array& images, Dataset& data);
void replace_stacks(const Array& images, Dataset& data);

/// Gives every OpticsGroup its pixel size: from the options, the metadata or the stacks' headers,
/// in that order.
void resolve_pixel_sizes(const DatasetOptions& options, Dataset& data);

/// Sets the Dataset's box and pixel size to those of one optics group, whatever the order of rows.
void choose_box(const DatasetOptions& options, Dataset& data);

/// Refuses optics that rule out one of the options.
void check_optics(const DatasetOptions& options, const io::ParticleSet& set);

/// Refuses placeholders, and a CTF that is zero everywhere.
void check_each_particle(const DatasetOptions& options, const Dataset& data);

/// Refuses what shows only in a whole set: no 3-D poses, or the wrong unit. It may add warnings.
void check_all_particles(const DatasetOptions& options, io::ParticleSet& set);

/// Gives each particle a half, if the file has none. Refuses halves that share an image, and an
/// empty one.
void resolve_halves(const DatasetOptions& options, Dataset& data);

}  // namespace asterism::cryo
