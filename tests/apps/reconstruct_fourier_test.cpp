#include <nlohmann/json.hpp>

#include "support/jobs/small_job.hpp"

namespace {

using support::read_cube;
using support::read_file;
using support::relative_error;
using support::run;
using support::run_ok;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

using Program = support::SmallJob;

TEST_F(Program, TakesXmippsResourceFlags) {
  expect_right_map("",
                   "--thr 1 2 --bufferSize 5 --fftOnGPU --fourierThreads 2 -threadsPerGPU 2 "
                   "--mpiPrefetch 1 --mpiDistribute 0.8 --iter 3 -v 0");
  EXPECT_EQ(nlohmann::json::parse(read_file("report.json")).at("cpu_workers"), 1);
}

TEST_F(Program, NamesItsOutputAsThePeerWould) {
  run_ok(
      "reconstruct_fourier -i particles.star --useCTF && reconstruct_fourier --i particles.star "
      "--ctf");
  EXPECT_LT(relative_error(read_cube("rec_fourier.vol"), read_cube("relion.mrc")), 1e-4);
}

TEST_F(Program, GivesOneMapForAnyBatchSizeAndRowOrder) {
  for (const char* size : {"1", "5", "1000"})
    expect_right_map("", std::string("--batchSize ") + size);
  run_ok(
      "(grep -v @ particles.star; grep @ particles.star | tac) >turned && mv turned "
      "particles.star");
  expect_right_map("");
}

TEST_F(Program, FindsStacksAboveTheMetadataOrInTheDataFolder) {
  run_ok("reconstruct_fourier -i particles.star -o here.mrc");
  run_ok(
      "mkdir -p 'my projét/Refine3D/job001' far && mv particles1.mrcs 'my projét' && mv "
      "particles.star 'my projét/Refine3D/job001'");
  const std::string line = "reconstruct_fourier -i 'my projét/Refine3D/job001/particles.star' ";
  run_ok(line + "-o above.mrc && mv 'my projét/particles1.mrcs' far && " + line +
         "--data-dir far -o far.mrc");
  EXPECT_LT(relative_error(read_cube("above.mrc"), read_cube("here.mrc")), 1e-4);
  EXPECT_LT(relative_error(read_cube("far.mrc"), read_cube("here.mrc")), 1e-4);
}

TEST_F(Program, ReadsASymmetryFile) {
  support::write_file("d3.sym", "# D3\r\nROT_AXIS 3 0 0 1\r\n\r\nrot_axis\t2 1 0 0");
  run_ok(std::string(command) +
         "--sym d3.sym && reconstruct_fourier -i particles.star --ctf --sym D3 -o named.mrc");
  EXPECT_LT(relative_error(read_cube("map.mrc"), read_cube("named.mrc")), 1e-4);
}

TEST_F(Program, SaysWhatItUnderstoodUnlessQuiet) {
  const support::Outcome plain = run("reconstruct_fourier -i particles.star -o map.mrc");
  EXPECT_THAT(plain.err, AllOf(HasSubstr("24 of 24 rows"), HasSubstr("20^3 at 3 Å"),
                               HasSubstr("least-squares CTF"), HasSubstr("the images come from /"),
                               HasSubstr("fourier_insert: "), Not(HasSubstr("[starpu]"))));
  const support::Outcome quiet = run(std::string(command) + "--quiet");
  EXPECT_EQ(quiet.out + quiet.err, "");
  EXPECT_THAT(read_file("map.mrc").substr(224, 800),
              AllOf(HasSubstr("Asterism 0."), HasSubstr("least-squares")));
  EXPECT_THAT(run_ok("reconstruct_fourier --help"),
              AllOf(HasSubstr("Example"), HasSubstr("[1.9 0 15]")));
  EXPECT_THAT(run_ok("reconstruct_fourier --version"),
              testing::MatchesRegex("reconstruct_fourier [0-9.]+\n"));
}

TEST_F(Program, ReportsAndTracesTheSameTasks) {
  expect_right_map("", "--batchSize 8 --trace trace.json --preview map.png");
  const auto report = nlohmann::json::parse(read_file("report.json"));
  EXPECT_EQ(report.at("scheduler"), "pheft");
  EXPECT_EQ(report.at("ranks"), 1);
  std::map<std::string, int> batches;
  std::map<std::string, int> reported;
  for (const auto& task : report.at("tasks")) {
    EXPECT_GT(task.at("seconds"), 0);
    EXPECT_LT(task.at("seconds"), report.at("wall_seconds"));
    batches[task.at("codelet")] += task.at("count").get<int>();
    reported[task.at("codelet")] += task.at("count").get<int>() * task.at("team_size").get<int>();
  }
  EXPECT_EQ(batches["fourier_read"], 3);
  EXPECT_EQ(batches["fourier_transform"], 3);

  const auto trace = nlohmann::json::parse(read_file("trace.json"));
  std::map<std::string, int> traced;
  for (const auto& event : trace.at("traceEvents")) {
    if (event.at("ph") == "X" && event.at("dur") > 0) ++traced[event.at("name")];
  }
  EXPECT_EQ(traced, reported);
  EXPECT_THAT(read_file("map.png"), testing::StartsWith("\x89PNG"));
}

}  // namespace
