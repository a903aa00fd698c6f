// Every kind of text input, as editors and other systems really save it.

#include "support/jobs/commands.hpp"

namespace {

namespace fs = support::fs;
using support::replaced;

struct TextInput {
  std::string name;
  /// A command that leaves the clean text in `file`.
  std::string making;
  std::string file;
  /// {0} stands for the folder of all its files.
  std::string line;
  std::string output;
};

std::ostream& operator<<(std::ostream& out, const TextInput& input) { return out << input.line; }

std::vector<TextInput> list_inputs() {
  const std::string particles = "asterism simulate particles -n 20 --box 24 -o in.star; ";
  const std::string scan = "asterism simulate scan --width 32 --height 2 --views 12 -o scan.h5; ";
  const std::string frames =
      "asterism simulate frames --sample object --shape 24,24 -n 6 -o frames.h5; ";
  const std::string fourier = "reconstruct_fourier -i {0}in.star --useCTF ";
  const std::string sart = "asterism sart -i {0}scan.h5 ";
  const std::string integrate = "asterism integrate --poni {0}frames.poni --npt 9 -i ";
  return {
      {"Star", particles, "in.star", fourier, "out.mrc"},
      {"Xmd",
       particles + "printf '# XMIPP_STAR_1 *\\ndata_noname\\nloop_\\n _image\\n _angleRot\\n "
                   "_angleTilt\\n _anglePsi\\n1@in.mrcs 10 20 30\\n2@in.mrcs 5 95 71\\n' >in.xmd",
       "in.xmd", "reconstruct_fourier -i {0}in.xmd", "out.mrc"},
      {"Axes", particles + "printf 'rot_axis 3 0 0 1\\nrot_axis 2 1 0 0\\n' >axes.sym", "axes.sym",
       fourier + "--sym {0}axes.sym", "out.mrc"},
      {"Fsc", particles + "reconstruct_fourier -i in.star --half-maps -o a.mrc", "a_fsc.star",
       fourier + "--fsc {0}a_fsc.star", "out.mrc"},
      {"Angles", scan + "seq 1 15 179 >angles.txt", "angles.txt",
       "asterism backproject -i {0}scan.h5 --center 16 --angles {0}angles.txt", "out.tif"},
      {"Order", scan + "seq 11 -2 0 >order.txt", "order.txt",
       sart + "--center 16 --order {0}order.txt", "out.tif"},
      {"Vectors", scan + "seq -f '0.%g -1 0 0 1 0.1' 12 >vectors.txt", "vectors.txt",
       sart + "--geometry parallel_vec --vectors {0}vectors.txt", "out.tif"},
      {"Poni", frames, "frames.poni", integrate + "{0}frames.h5", "out.h5"},
      {"Monitor", frames + "seq 6 >monitor.txt", "monitor.txt",
       integrate + "{0}frames.h5 --monitor {0}monitor.txt", "out.h5"},
      {"Names", frames + "printf 'frames.h5\\nframes.h5\\n' >names.txt", "names.txt",
       integrate + "{0}names.txt", "out.h5"},
      {"Turns", frames + "seq 0 7 40 >angles.txt", "angles.txt",
       "asterism regrid -i {0}frames.h5 --poni {0}frames.poni --shape 24 --angles {0}angles.txt",
       "out.cxi"}};
}

class OrdinaryFiles : public testing::TestWithParam<TextInput> {
 protected:
  static std::vector<double> result(const std::string& folder) {
    const TextInput& input = GetParam();
    fs::remove(folder + input.output);
    // One device, because the CPU and the GPU round differently.
    support::run_ok("ASTERISM_DEVICE=cpu " +
                    fmt::format(fmt::runtime(input.line + " -o {0}" + input.output),
                                fmt::format("'{}'", folder)));
    return support::read_output(folder + input.output);
  }

  support::Scratch scratch;
};

TEST_P(OrdinaryFiles, GiveWhatCleanOnesDo) {
  support::run_ok("mkdir plain; cd plain; " + GetParam().making);
  const std::vector<double> expected = result("plain/");
  const std::string folder = "Données de l’été 100% [2]/";
  fs::rename("plain", folder);
  const std::string clean = support::read_file(folder + GetParam().file);
  std::string tabbed = replaced(clean, "\n", "\t\n");
  std::ranges::replace(tabbed, ' ', '\t');
  const std::string unended = clean.substr(0, clean.find_last_not_of("\n ") + 1);
  for (const std::string& text :
       {clean, replaced(clean, "\n", "\r\n"), "\uFEFF" + clean, tabbed, unended,
        "\n" + replaced(clean, "\n", "\n \n\n"), "\uFEFF" + replaced(unended, "\n", " \r\n\r\n")}) {
    support::write_file(folder + GetParam().file, text);
    EXPECT_LT(support::relative_error(result(folder), expected), 1e-6) << text;
  }
}

INSTANTIATE_TEST_SUITE_P(Of, OrdinaryFiles, testing::ValuesIn(list_inputs()),
                         [](const auto& each) { return each.param.name; });

TEST(Flags, WholeNumbersAreDecimalWhateverTheirZeros) {
  const support::Scratch scratch;
  support::run_ok(
      "asterism simulate frames --sample object --shape 24,24 -n 009 --output frames.h5 && "
      "asterism integrate --input frames.h5 --poni frames.poni --npt 010 --output out.h5");
  EXPECT_EQ(support::read_output("out.h5").size(), 9 * 10);
}

}  // namespace
