#include "base/options.hpp"
#include "asterism/simulate.hpp"

namespace asterism {
namespace {

Option seed_option(std::uint64_t& seed) {
  return {"seed", "--seed", &seed, "The same seed gives the same data"};
}

Option noise_option(bool& noise) {
  return {"noise", "--no-noise", &noise, "Counts as expected, rounded", {.is_negated = true}};
}

}  // namespace

OptionTable options_of(ParticleSimulation& s) {
  return {
      {"output", "-o,--output", &s.output, "NAME.star; also writes NAME.mrcs and NAME_truth.mrc"},
      {"count", "-n,--count", &s.count, "Images", {.range = {{1}}}},
      {"box", "--box", &s.box, "Their side", {.unit = "pixels", .range = {{8, 2048}}}},
      {"pixel_size",
       "--pixel-size",
       &s.pixel_size,
       "The side of a pixel",
       {.unit = "Å", .range = {{0.1, 100}}}},
      {"max_shift",
       "--max-shift",
       &s.max_shift,
       "The largest shift along each axis",
       {.unit = "pixels"}},
      {"noise", "--noise", &s.noise, "Its standard deviation over the signal's"},
      {"ctf", "--no-ctf", &s.ctf, "Plain projections", {.is_negated = true}},
      seed_option(s.seed)};
}

OptionTable options_of(ScanSimulation& s) {
  return {
      {"output", "-o,--output", &s.output,
       "NAME.h5 for DXchange, or NAME/ for folders of TIFF files"},
      {"truth", "--truth", &s.truth, "Also write the phantom's slices, as backproject would"},
      {"width", "--width", &s.width, "Of the detector", {.unit = "pixels", .range = {{8, 16384}}}},
      {"height",
       "--height",
       &s.height,
       "Of the detector",
       {.unit = "pixels", .range = {{1, 16384}}}},
      {"views", "--views", &s.views, "The number of views", {.range = {{1, 1e6}}}},
      {"centre_x", "--center", &s.centre_x, "The column of the axis", {.otherwise = "width / 2"}},
      {"overall_angle",
       "--overall-angle",
       &s.overall_angle,
       "What the views cover",
       {.unit = "degrees", .range = {{-1e6, 1e6}}, .otherwise = "180; 360 with a tilt"}},
      {"lamino_angle",
       "--lamino-angle",
       &s.lamino_angle,
       "Between the axis and the beam; 90 is tomography",
       {.unit = "degrees", .range = {{0, 180}}}},
      {"roll_angle",
       "--roll-angle",
       &s.roll_angle,
       "Of the axis about the beam",
       {.unit = "degrees", .range = {{-180, 180}}}},
      {"counts", "--counts", &s.counts, "In the open beam", {.range = {{1, 60000}}}},
      {"stripes",
       "--stripes",
       &s.stripes,
       "Errors in the columns' gains, which make rings",
       {.range = {{0, 1}}}},
      noise_option(s.noise),
      seed_option(s.seed)};
}

OptionTable options_of(FrameSimulation& s) {
  return {{"output", "-o,--output", &s.output,
           "NAME_master.h5; also writes its data files, NAME.poni and a powder's NAME_truth.xy"},
          {"sample", "--sample", choice(s.sample, {"powder", "object"}),
           "Rings for integrate, or a turning object for regrid"},
          {"angle_step",
           "--angle-step",
           &s.angle_step,
           "Of the object",
           {.unit = "degrees", .range = {{-360, 360}}, .otherwise = "180 / count"}},
          {"truth",
           "--truth",
           &s.truth,
           "Also write the object's volume, as regrid would",
           {.form = "FILE.npy"}},
          {"count", "-n,--count", &s.count, "Frames", {.range = {{1, 1e7}}}},
          {"detector",
           "--detector",
           &s.detector,
           "By pyFAI's name",
           {.otherwise = "Eiger4M; for the object, 568 x 568"}},
          {"shape",
           "--shape",
           &s.shape,
           "Or a detector without gaps",
           {.range = {{1, 16384}}, .form = "ROWS,COLS"}},
          {"poni", "--poni", &s.poni, "Or this geometry"},
          {"counts",
           "--counts",
           &s.counts,
           "Photons in a pixel of the background, or at the edge",
           {.range = {{0, 1e7}}}},
          {"bits", "--bits", &s.bits, "8, 16 or 32"},
          {"bitshuffle", "--compression", choice(s.bitshuffle, {"lz4", "bslz4"}), "Of the frames"},
          {"frames_per_file", "--frames-per-file", &s.frames_per_file, "Frames in each data file"},
          noise_option(s.noise),
          seed_option(s.seed)};
}

}  // namespace asterism
