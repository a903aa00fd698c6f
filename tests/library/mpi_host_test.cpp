// The library inside a program that has MPI of its own. Each test starts itself again on three
// ranks.

#ifdef ASTERISM_WITH_MPI

#include <starpu_mpi.h>

#include <thread>

#include "support/jobs/array_jobs.hpp"
#include "support/ranks.hpp"

namespace {

using asterism::Runtime;
using support::some_of;

class MpiHost : public testing::Test {
 protected:
  /// False in the process that CTest started, once the ranks have ended.
  bool is_a_rank() {
    // Each MPI has other variables, and a rank that missed its own would start ranks without end.
    if (std::getenv("ASTERISM_TEST_IS_RANK") == nullptr) {
      const support::Outcome outcome = support::run(fmt::format(
          "{} env ASTERISM_TEST_IS_RANK=1 asterism_tests --gtest_color=no "
          "--gtest_filter=MpiHost.{}",
          support::on_ranks(3), testing::UnitTest::GetInstance()->current_test_info()->name()));
      EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
      EXPECT_THAT(outcome.out, testing::HasSubstr("[  PASSED  ] 1 test"));
      return false;
    }
    int threads = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &threads);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return true;
  }

  void TearDown() override {
    if (rank >= 0) MPI_Finalize();
  }

  static asterism::RuntimeOptions on(MPI_Comm communicator) {
    return {.communicator = MPI_Comm_c2f(communicator)};
  }

  void expect_right_map(Runtime& runtime, bool is_root) const {
    support::FourierJob job;
    job.options.input = job.images.all();
    job.options.particles = job.particles;
    const std::vector<float> map = reconstruct_fourier(runtime, job.options).values;
    if (is_root) {
      EXPECT_LT(job.error_of(map), 1e-4) << rank;
    } else {
      EXPECT_THAT(map, testing::IsEmpty()) << rank;
    }
  }

  support::Scratch scratch;
  int rank = -1;
};

TEST_F(MpiHost, APartOfTheWorldWorksAndTheHostsMessagesAreLeftAlone) {
  if (!is_a_rank()) return;
  MPI_Comm part{};
  MPI_Comm_split(MPI_COMM_WORLD, rank == 0 ? 0 : 1, -rank, &part);
  // StarPU-MPI listens for this tag.
  constexpr int tag = 42;
  const int sent = 1234;
  if (rank == 1) MPI_Send(&sent, 1, MPI_INT, 2, tag, MPI_COMM_WORLD);
  for (int start = 0; start < 2; ++start) {
    Runtime runtime(on(part));
    expect_right_map(runtime, rank != 1);
    Runtime second(on(MPI_COMM_WORLD));
    expect_right_map(second, rank == 0);
    expect_right_map(runtime, rank != 1);
  }
  int received = sent;
  if (rank == 2) MPI_Recv(&received, 1, MPI_INT, 1, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  EXPECT_EQ(received, sent);
  MPI_Comm_free(&part);
}

TEST_F(MpiHost, ItUsesTheHostsStarpuMpi) {
  if (!is_a_rank()) return;
  setenv("STARPU_PERF_MODEL_DIR", scratch.path().c_str(), 1);
  setenv("STARPU_NCPU", "1", 1);
  setenv("STARPU_WORKERS_NOBIND", "1", 1);
  ASSERT_EQ(starpu_mpi_init_conf(nullptr, nullptr, 0, MPI_COMM_WORLD, nullptr), 0);
  {
    asterism::RuntimeOptions options = on(MPI_COMM_WORLD);
    options.starpu_mpi_is_running = true;
    Runtime runtime(options);
    expect_right_map(runtime, rank == 0);
  }
  int value = rank;
  starpu_data_handle_t handle = nullptr;
  starpu_variable_data_register(&handle, STARPU_MAIN_RAM, reinterpret_cast<std::uintptr_t>(&value),
                                sizeof(value));
  if (rank == 2) starpu_mpi_send(handle, 0, 0, MPI_COMM_WORLD);
  if (rank == 0) starpu_mpi_recv(handle, 2, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  starpu_data_unregister(handle);
  EXPECT_EQ(value, rank == 1 ? 1 : 2);
  starpu_mpi_shutdown();
}

TEST_F(MpiHost, StreamsSumWhatEachRankAdded) {
  if (!is_a_rank()) return;
  Runtime runtime(on(MPI_COMM_WORLD));
  // The middle rank adds nothing.
  const auto load = [&](int count, auto add) {
    if (rank != 1) add(rank / 2 * (count / 2), count / 2);
  };
  const support::FourierJob particles;
  asterism::FourierStream map(runtime, particles.options, 20);
  load(particles.count, [&](int first, int count) {
    map.add(particles.images.some(first, count), some_of(particles.particles, first, count));
  });
  const asterism::FourierResult fourier = map.finish();

  const support::BackprojectJob scan;
  asterism::BackprojectStream slices(runtime, scan.options, scan.views.shape(), scan.count);
  EXPECT_THROW(asterism::FourierStream(runtime, particles.options, 20), asterism::InputError);
  load(scan.count, [&](int first, int count) { slices.add(first, scan.views.some(first, count)); });
  const asterism::BackprojectResult backproject = slices.finish();

  support::RegridJob series;
  series.method.monitor = support::random_stack(series.count, 1, 1, 1, 9).values;
  asterism::RegridStream volume(runtime, series.options, series.frames.shape());
  load(series.count, [&](int first, int count) {
    volume.add(series.frames.some(first, count), some_of(series.method.angles, first, count),
               some_of(series.method.monitor, first, count));
  });
  const asterism::RegridResult regrid = volume.finish();
  asterism::RegridStream mixed(runtime, series.options, series.frames.shape());
  mixed.add(series.frames.some(0, 1), {0}, some_of(series.method.monitor, 0, rank % 2));
  EXPECT_THROW(mixed.finish(), asterism::InputError);
  if (rank > 0) return;
  EXPECT_LT(particles.error_of(fourier.values), 1e-4);
  EXPECT_LT(scan.error_of(backproject.values), 1e-5);
  series.expect_right(regrid);
}

TEST_F(MpiHost, AnyRankMayCancelOrThrowAtAnyMomentAndTheRuntimeGoesOn) {
  if (!is_a_rank()) return;
  Runtime runtime(on(MPI_COMM_WORLD));
  support::BackprojectJob scan;
  scan.options.scan.input = scan.views.all();
  scan.options.output = "out.tif";
  support::RegridJob series;
  series.options.frames.inputs = {series.frames.all()};
  for (int round = 0, ended = 0; round < 90; ++round) {
    asterism::RunOptions run;
    const bool throws = round % 2 == 1;
    run.cancel = [&, asked = 0]() mutable {
      if (rank != round % 3 || asked++ < round / 3) return false;
      return throws ? throw std::logic_error("the host's") : true;
    };
    std::string outcome = "done";
    try {
      if (round % 4 < 2) {
        backproject_scan(runtime, scan.options, run);
      } else {
        regrid_frames(runtime, series.options, run);
      }
    } catch (const std::exception& error) {
      outcome = error.what();
      EXPECT_THAT(outcome, testing::HasSubstr(throws ? "the host's" : "cancelled"));
      EXPECT_THAT(support::files_in("."), testing::IsEmpty());
      ++ended;
    }
    support::fs::remove("out.tif");
    int most = 0;
    MPI_Allreduce(&ended, &most, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    EXPECT_EQ(ended, most) << round << ' ' << outcome;
    EXPECT_GE(ended, std::min(round, 9));
  }
  expect_right_map(runtime, rank == 0);
}

TEST_F(MpiHost, AStreamThatOneRankLeavesEndsOnTheOthers) {
  if (!is_a_rank()) return;
  Runtime runtime(on(MPI_COMM_WORLD));
  const support::FourierJob job;
  // The others may hear of it as early as their constructor.
  const auto use_stream = [&] {
    asterism::FourierStream stream(runtime, job.options, 20);
    if (rank == 1) return;
    stream.add(job.images.all(), job.particles);
    stream.finish();
  };
  EXPECT_EQ(support::message_of<asterism::RunError>(use_stream),
            rank == 1 ? "(nothing was thrown)" : "the run was left unfinished (on rank 1)");
  expect_right_map(runtime, rank == 0);
}

TEST_F(MpiHost, RanksWithImagesOfTheirOwnAreRefused) {
  if (!is_a_rank()) return;
  Runtime runtime(on(MPI_COMM_WORLD));
  support::FourierJob job;
  if (rank == 2) std::ranges::reverse(job.images.values);
  job.options.input = job.images.all();
  job.options.particles = job.particles;
  EXPECT_THAT(
      support::message_of<asterism::InputError>([&] { reconstruct_fourier(runtime, job.options); }),
      testing::HasSubstr("samples of the input array"));
}

TEST_F(MpiHost, ASlowRankDoesLessAndProgressCountsAll) {
  if (!is_a_rank()) return;
  Runtime runtime(on(MPI_COMM_WORLD));
  support::FourierJob job;
  job.options.input = job.images.all();
  job.options.particles = job.particles;
  job.options.batch_size = 1;
  asterism::RunOptions run{.report = "report.json"};
  std::uint64_t done = 0;
  run.progress = [&](const asterism::Progress& progress) { done = progress.done; };
  reconstruct_fourier(runtime, job.options, run);
  run.cancel = [&] {
    if (rank == 1) std::this_thread::sleep_for(std::chrono::milliseconds(150));
    return false;
  };
  reconstruct_fourier(runtime, job.options, run);
  EXPECT_EQ(done, rank == 0 ? job.count : 0);
  if (rank > 0) return;
  const std::vector<double> work = support::work_by_rank("report.json", "fourier_read");
  EXPECT_LT(3 * work[1], work[0] + work[2]);
}

}  // namespace

#endif
