#include "frames/options.hpp"

#include <cfloat>

namespace asterism {

OptionTable options_of(FrameOptions& o) {
  TableBuilder table;
  table.heading("Frames");
  table.add("inputs", "-i,--input", {},
            "Eiger master or NeXus files, EDF, CBF, TIFF, SMV, mar345, Bruker or .npy; "
            "file.h5::/path, a folder, a pattern, or a .txt file of names");
  table.add("range", "--frames", &o.range,
            "Only this frame, counted from 0, or those up to TO, which is left out",
            {.otherwise = "all", .form = "FROM[,TO]"});
  table.add("channel", "--channel", &o.channel,
            "Of a file with several channels: a name such as threshold_1, or a number from 0");
  table.add("mask", "-m,--mask", &o.mask,
            "An image that is not 0 at bad pixels; may be repeated. The detector's gaps and the "
            "files' own masks also hold");
  table.add("valid_range", "--valid-range", &o.valid_range,
            "The least and the greatest valid value; one may be left out, as in ,65000",
            {.otherwise = "the file's", .form = "FROM,TO"});
  table.add("dummy", "-u,--dummy", &o.dummy,
            "A value that marks a bad pixel, besides the detector's own markers",
            {.range = {{-FLT_MAX, FLT_MAX}}});
  table.add("delta_dummy", "-U,--delta-dummy", &o.delta_dummy, "How far from it a value may be",
            {.range = {{0, FLT_MAX}}, .otherwise = "0"});
  return table.rows();
}

}  // namespace asterism
