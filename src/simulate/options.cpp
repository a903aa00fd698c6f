#include "base/options.hpp"
#include "asterism/simulate.hpp"

namespace asterism {
namespace {

void add_seed(TableBuilder& table, std::uint64_t& seed) {
  table.add("seed", "--seed", &seed, "The same seed gives the same data");
}

void add_noise(TableBuilder& table, bool& noise) {
  table.add("noise", "--no-noise", &noise, "Counts as expected, rounded", {.is_negated = true});
}

}  // namespace

OptionTable options_of(ParticleSimulation& s) {
  TableBuilder table;
  table.add("output", "-o,--output", &s.output,
            "NAME.star; also writes NAME.mrcs and NAME_truth.mrc");
  table.add("count", "-n,--count", &s.count, "Images", {.range = {{1}}});
  table.add("box", "--box", &s.box, "Their side", {.unit = "pixels", .range = {{8, 2048}}});
  table.add("pixel_size", "--pixel-size", &s.pixel_size, "The side of a pixel",
            {.unit = "Å", .range = {{0.1, 100}}});
  table.add("max_shift", "--max-shift", &s.max_shift, "The largest shift along each axis",
            {.unit = "pixels"});
  table.add("noise", "--noise", &s.noise, "Its standard deviation over the signal's");
  table.add("ctf", "--no-ctf", &s.ctf, "Plain projections", {.is_negated = true});
  add_seed(table, s.seed);
  return table.rows();
}

OptionTable options_of(ScanSimulation& s) {
  TableBuilder table;
  table.add("output", "-o,--output", &s.output,
            "NAME.h5 for DXchange, or NAME/ for folders of TIFF files");
  table.add("truth", "--truth", &s.truth, "Also write the phantom's slices, as backproject would");
  table.add("width", "--width", &s.width, "Of the detector",
            {.unit = "pixels", .range = {{8, 16384}}});
  table.add("height", "--height", &s.height, "Of the detector",
            {.unit = "pixels", .range = {{1, 16384}}});
  table.add("views", "--views", &s.views, "The number of views", {.range = {{1, 1e6}}});
  table.add("centre_x", "--center", &s.centre_x, "The column of the axis",
            {.otherwise = "width / 2"});
  table.add("overall_angle", "--overall-angle", &s.overall_angle, "What the views cover",
            {.unit = "degrees",
             .range = {{-1e6, 1e6}},
             .otherwise = "180; 360 with a tilt, a fan or a cone"});
  table.add("lamino_angle", "--lamino-angle", &s.lamino_angle,
            "Between the axis and the beam; 90 is tomography",
            {.unit = "degrees", .range = {{0, 180}}});
  table.add("roll_angle", "--roll-angle", &s.roll_angle, "Of the axis about the beam",
            {.unit = "degrees", .range = {{-180, 180}}});
  table.add("beam", "--geometry", choice(s.beam, {"parallel", "fanflat", "cone"}),
            "The kind of beam");
  table.add("detector_width", "--detector-width", &s.detector_width,
            "Of one pixel, in the unit of the distances", {.range = {{1e-12, 1e12}}});
  table.add("source_origin", "--source-origin", &s.source_origin, "From the source to the axis",
            {.range = {{1e-12, 1e12}}});
  table.add("origin_detector", "--origin-detector", &s.origin_detector,
            "From the axis to the detector", {.range = {{-1e12, 1e12}}});
  table.add("counts", "--counts", &s.counts, "In the open beam", {.range = {{1, 60000}}});
  table.add("stripes", "--stripes", &s.stripes, "Errors in the columns' gains, which make rings",
            {.range = {{0, 1}}});
  add_noise(table, s.noise);
  add_seed(table, s.seed);
  return table.rows();
}

OptionTable options_of(FrameSimulation& s) {
  TableBuilder table;
  table.add("output", "-o,--output", &s.output,
            "NAME_master.h5; also writes its data files, NAME.poni and a powder's NAME_truth.xy");
  table.add("sample", "--sample", choice(s.sample, {"powder", "object"}),
            "Rings for integrate, or a turning object for regrid");
  table.add("angle_step", "--angle-step", &s.angle_step, "Of the object",
            {.unit = "degrees", .range = {{-360, 360}}, .otherwise = "180 / count"});
  table.add("truth", "--truth", &s.truth, "Also write the object's volume, as regrid would",
            {.form = "FILE.npy"});
  table.add("count", "-n,--count", &s.count, "Frames", {.range = {{1, 1e7}}});
  table.add("detector", "--detector", &s.detector, "By pyFAI's name",
            {.otherwise = "Eiger4M; for the object, 568 x 568"});
  table.add("shape", "--shape", &s.shape, "Or a detector without gaps",
            {.range = {{1, 16384}}, .form = "ROWS,COLS"});
  table.add("poni", "--poni", &s.poni, "Or this geometry");
  table.add("counts", "--counts", &s.counts, "Photons in a pixel of the background, or at the edge",
            {.range = {{0, 1e7}}});
  table.add("bits", "--bits", &s.bits, "8, 16 or 32");
  table.add("bitshuffle", "--compression", choice(s.bitshuffle, {"lz4", "bslz4"}), "Of the frames");
  table.add("frames_per_file", "--frames-per-file", &s.frames_per_file, "Frames in each data file");
  add_noise(table, s.noise);
  add_seed(table, s.seed);
  return table.rows();
}

}  // namespace asterism
