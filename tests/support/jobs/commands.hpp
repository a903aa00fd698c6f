#pragma once

#include "support/inputs/maps.hpp"
#include "support/jobs/small_frames.hpp"
#include "support/jobs/small_series.hpp"

// A small job for each operation, for what must hold of them all. A new operation adds its own.

namespace support {

inline std::vector<double> read_output(const std::string& name) {
  if (name.ends_with(".mrc")) return read_cube(name).values;
  if (name.ends_with(".mrcs")) return read_floats(name);
  if (name.ends_with(".tif")) return read_tiff(name).values;
  if (name.ends_with(".h5")) return read_result("data", name);
  if (name.ends_with(".dat")) return read_columns(name).at(1);
  std::vector<double> values = read_cxi("data", name);
  // Weighted by the counts, so that both must be right.
  std::ranges::transform(values, read_cxi("counts", name), values.begin(),
                         [](double mean, double count) { return count > 0 ? mean * count : 0; });
  return values;
}

struct Command {
  /// In lower case, it is the operation's name in src/operations/list.cpp.
  std::string name;
  /// The arguments of `asterism simulate` that make its input.
  std::string simulation;
  /// With -i and without -o. It gives no warning.
  std::string line;
  /// One of each format, and first one that read_output() knows. Each has over 20 KiB, so that a
  /// full disk can cut it short.
  std::vector<std::string> outputs;
  /// Limits on memory, in MiB, under each of which it runs another number of tasks.
  std::vector<int> tight_memory;
  bool has_cuda = true;
};

inline std::ostream& operator<<(std::ostream& out, const Command& c) { return out << c.line; }

inline std::vector<Command> list_commands() {
  const std::string scan = "scan --width 192 --height 40 --views 48 -o scan.h5";
  const std::string frames = "frames --sample object --shape 96,96 -n 70 -o frames.h5";
  const std::vector<std::string> stacks = {"out.tif", "out.h5", "out.mrc", "out-%d.tif"};
  return {{"Fourier",
           "particles -n 200 --box 32 -o in.star",
           "reconstruct_fourier -i in.star --useCTF",
           {"out.mrc", "out.vol"},
           {72, 80}},
          {"Project",
           "particles -n 600 --box 96 -o in.star",
           "asterism project -i in_truth.mrc --particles in.star",
           {"out.mrcs", "out.mrc"},
           {118, 124}},
          {"Backproject", scan, "asterism backproject -i scan.h5 --center 96", stacks, {72, 80}},
          {"Sart", scan, "asterism sart -i scan.h5 --center 96", stacks, {70, 76}},
          {"Solve",
           scan,
           "asterism solve -i scan.h5 --center 96 --algorithm sirt --iterations 3",
           stacks,
           {92, 128}},
          {"Forward",
           "scan --width 192 --height 40 --views 1 -o scan.h5 --truth truth.tif",
           "asterism forward -i truth.tif --views 48 --geometry cone --source-origin 600 "
           "--origin-detector 0",
           stacks,
           {92, 128}},
          {"Integrate",
           frames,
           "asterism integrate -i frames.h5 --poni frames.poni --npt 2000",
           {"out.h5", "out-%d.dat"},
           {2, 6}},
          {"Regrid",
           frames,
           "asterism regrid -i frames.h5 --poni frames.poni --angle-step 2 --shape 64 "
           "--oversampling-img 2 --oversampling-rot 2",
           {"out.cxi", "out.npy", "out.mrc"},
           {3, 8}}};
}

/// A scratch folder with the command's input.
class EachCommand : public testing::TestWithParam<Command> {
 protected:
  EachCommand() { run_ok("asterism simulate " + GetParam().simulation); }

  static std::vector<double> result(const std::string& variables, const std::string& flags = "") {
    const std::string& output = GetParam().outputs.front();
    fs::remove(output);
    run_ok(fmt::format("{} timeout -s KILL 60 {} -o {} {}", variables, GetParam().line, output,
                       flags));
    return read_output(output);
  }

 private:
  Scratch scratch_;
};

}  // namespace support

#define FOR_EACH_COMMAND(Suite)                                                    \
  INSTANTIATE_TEST_SUITE_P(Of, Suite, testing::ValuesIn(support::list_commands()), \
                           [](const auto& each) { return each.param.name; })
