#include "operations/regrid/problem.hpp"

#include <cfloat>
#include <cmath>

#include "base/options.hpp"
#include "frames/options.hpp"

namespace asterism::regrid {

void check_options(const RegridOptions& o, const RunOptions& run, bool is_stream) {
  if (is_stream) {
    refuse_if(!o.angles.empty(), "a stream takes its angles from add(), not from the options");
    refuse_if(!o.angle_step, "a stream cannot see the step before its angles; give `angle_step`");
    refuse_if(o.dry_run || o.most_frames, "a stream has no dry run and no most frames");
    refuse_if(!o.monitor.empty(), "a stream takes its monitor from add(), not from the options");
  }
  check_ranges_of(o);
  refuse_if(o.side && o.shape, "a cube's side and the three sides of `shape` are both given");
  refuse_if(o.voxel_size && o.scale != 1, "`voxel_size` and `scale` both give a voxel's size");
  refuse_if(o.centre && o.find_centre, "`centre` is both given and to be found");
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (o.shape) check_range("`shape`", (*o.shape)[axis], 1, unbounded);
    if (o.centre) check_range("`centre`", (*o.centre)[axis], -1e5, 1e5);
  }
  if (!std::isnan(o.empty.value_or(0))) check_range("`empty`", o.empty, -FLT_MAX, FLT_MAX);
  refuse_if(!has_calibration(o) && o.orientation, "`orientation` needs `poni`");
  refuse_if(!has_calibration(o) && !o.distance,
            "the geometry lacks `distance`; give it and `beam`, or `poni`");
  refuse_if(!has_calibration(o) && !o.beam,
            "the geometry lacks `beam`; give it and `distance`, or `poni`");
  refuse_if(o.dry_run && !(run.report.empty() && run.trace.empty() && run.preview.empty()),
            "`dry_run` writes no report, trace or preview");
}

}  // namespace asterism::regrid

namespace asterism {

OptionTable options_of(RegridOptions& o) {
  TableBuilder table;
  table.nest("frames", options_of(o.frames));

  table.heading("Frames");
  table.add("most_frames", "--maxi", &o.most_frames, "At most this many frames",
            {.range = {{1}}, .otherwise = "all"});
  table.add("scan_title", "--scan", &o.scan_title, "How the titles of a BLISS file's scans start",
            {.otherwise = "'dscan sz'"});
  table.add("scan_length", "--scan-len", &o.scan_length, "The word before their last",
            {.otherwise = "1"});

  table.heading("Rotation");
  table.add("angles", "--angles", &o.angles,
            "A text or .npy file, file.h5::/path, a /path in each input, or a motor of the EDF "
            "headers or BLISS scans",
            {.unit = "degrees", .otherwise = "ths"});
  table.add("angle_step", "--angle-step", &o.angle_step,
            "What a frame covers; without angles, also the step from 0",
            {.unit = "degrees", .range = {{-360, 360}}, .otherwise = "the least gap"});

  table.add("axis", "--axis", &o.axis,
            "A rising angle turns the sample about it by the right-hand rule: x+, x-, y+, y-, z+, "
            "z-, or X,Y,Z. The beam is z, x runs along a row, and y down a column",
            {.form = "AXIS"});

  table.heading("Geometry");
  table.add("distance", "-d,--distance", &o.distance, "From the sample to the detector",
            {.unit = "metres", .range = {{1e-6, 1e6}}});
  table.add("beam", "-b,--beam", &o.beam, "Column and row; the first pixel's centre is 0,0",
            {.form = "X,Y"});
  table.add("pixel_size", "-p,--pixel-size", &o.pixel_size, "The side of a pixel",
            {.unit = "metres", .range = {{1e-9, 1e3}}, .otherwise = "172e-6"});
  table.add("poni", "--poni", &o.poni, "pyFAI's calibration, for those that are not given");
  table.add("arm", "--arm", &o.arm,
            "The circles that turn the detector, from the outermost, as in y+:12.5,x-:30",
            {.unit = "degrees", .form = "AXIS:ANGLE,..."});
  frames::add_calibration_options(table, o);

  table.heading("Corrections");
  table.add("dark", "--dark", &o.dark,
            "An image to subtract; a stack or a quoted pattern is averaged");
  table.add("flat", "-f,--flat", &o.flat, "An image of the pixels' sensitivities; likewise");
  table.add("monitor", "--monitor", &o.monitor,
            "Divides each frame: a text or .npy file, file.h5::/path, a /path in each input, or a "
            "key or counter of the headers");

  table.heading("Volume");
  table.add("output", "-o,--output", &o.output, ".cxi or .h5 with counts and a mask, .npy or .mrc");
  table.add("side", "-s,--shape", &o.side, "Voxels along each side, or along z, y and x",
            {.range = {{1}},
             .otherwise = "1024 about q = 0; elsewhere all that the scan covers",
             .form = "N|NZ,NY,NX"});
  table.add("shape", "-s,--shape", {});
  table.add("centre", "--center", {},
            "The q of the middle voxel, or auto for the middle of what the scan covers",
            {.unit = "1/Å",
             .otherwise = "auto if the detector is turned out of the beam; else 0",
             .form = "QX,QY,QZ|auto"});
  table.add("scale", "--scale", &o.scale, "Pixels to a voxel", {.range = {{0.1, 1000}}});
  table.add("voxel_size", "--voxel-size", {},
            "In place of `scale`: a voxel's side, or those along x, y and z",
            {.unit = "1/Å", .form = "Q|QX,QY,QZ"});
  table.add("pixel_oversampling", "--oversampling-img", &o.pixel_oversampling,
            "Samples along each side of a pixel", {.range = {{1, 64}}});
  table.add("angle_oversampling", "--oversampling-rot", &o.angle_oversampling,
            "Samples across a frame's step", {.range = {{1, 1024}}});
  table.add("empty", "--empty", &o.empty, "What a voxel without samples holds",
            {.otherwise = "nan; 0 in MRC"});
  table.add("dry_run", "--dry-run", &o.dry_run, "Check everything, and write nothing");
  return table.rows();
}

}  // namespace asterism
