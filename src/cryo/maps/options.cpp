#include "base/options.hpp"
#include "asterism/fsc.hpp"

namespace asterism {

OptionTable options_of(FscOptions& o) {
  TableBuilder table;
  table.add("first", "first", &o.first, "A map, MRC or Spider, which may end in .gz");
  table.add("second", "second", &o.second, "A map of the same box");
  table.add("mask", "--mask", &o.mask,
            "A map from 0 to 1 that multiplies both; the FSC is corrected for it");
  table.add("force_mask", "--force_mask", &o.force_mask,
            "Keep the masked curve even if the unmasked one reaches further");
  table.add("ignore_origin", "--ignore-origin", &o.ignore_origin,
            "Take the mask and the maps voxel by voxel, wherever their headers put them");
  table.add("pixel_size", "--angpix", &o.pixel_size, "The pixel size",
            {.unit = "Å", .otherwise = "from the headers"});
  table.add("table", "-o,--output", &o.table, "Write the curve as a STAR table",
            {.form = "FILE.star"});
  table.add("plot", "--plot", &o.plot, "Draw the curve", {.form = "FILE.svg"});
  return table.rows();
}

}  // namespace asterism
