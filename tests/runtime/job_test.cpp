// The scheduler layer, with tasks that know nothing of any operation.

#include "runtime/tasks/job.hpp"

#include <gmock/gmock.h>

#include <chrono>
#include <ctime>
#include <numeric>
#include <thread>

#include "base/fail.hpp"
#include "base/scoped_variables.hpp"
#include "pipeline/batch_limiter.hpp"
#include "runtime/tasks/staged_loops.hpp"
#include "support/inputs/files.hpp"

namespace {

namespace rt = asterism::runtime;
using testing::Each;
using testing::ElementsAre;

constexpr std::size_t length = 1000;

struct AddTask {
  static constexpr rt::Codelet codelet{
      .name = "test_add", .version = 1, .unit = "number", .has_cuda = false};

  rt::Ref<int> sums;
  int term;

  [[nodiscard]] std::vector<rt::Access> accesses() const { return {accumulates(sums)}; }
  [[nodiscard]] static double work() { return length; }

  void run(const rt::CpuContext& on) const {
    if (term < 0) asterism::fail_input("{} is negative", term);
    on.team.share(length, [&](std::size_t i) { on.arrays[sums][i] += term; });
  }
};

/// Every member writes the team's size at its own rank.
struct RollCallTask {
  static constexpr rt::Codelet codelet{
      .name = "test_roll_call", .version = 1, .unit = "call", .has_cuda = false};

  rt::Ref<int> answers;

  [[nodiscard]] std::vector<rt::Access> accesses() const { return {updates(answers)}; }
  [[nodiscard]] static double work() { return 1; }
  void run(const rt::CpuContext& on) const { on.arrays[answers][on.team.rank()] = on.team.size(); }
};

/// Each stage needs all of the one before: a row's entries are the total of the last row, plus one.
struct RelayTask {
  static constexpr rt::Codelet codelet{
      .name = "test_relay", .version = 1, .unit = "call", .has_cuda = false};
  static constexpr int width = 4;
  static constexpr int modulus = 1000003;

  rt::Ref<int> rows;

  [[nodiscard]] std::vector<rt::Access> accesses() const { return {updates(rows)}; }
  [[nodiscard]] static double work() { return 1; }
  void run(const rt::CpuContext& on) const {
    rt::StagedLoops stages(on.team);
    for (int* row = on.arrays[rows] + width; row < on.arrays[rows] + length; row += width) {
      stages.share(width,
                   [row](int i) { row[i] = std::accumulate(row - width, row, 1) % modulus; });
    }
  }
};

class Job : public testing::Test {
 protected:
  Job() {
    variables_.set("STARPU_NCPU", "3");
    variables_.set("STARPU_NCUDA", "0");
    engine = std::make_unique<rt::Engine>(asterism::RuntimeOptions());
  }

  static rt::Data<int> zeros(std::size_t count = length) {
    return rt::Data(std::vector<int>(count));
  }

  std::unique_ptr<rt::Engine> engine;
  rt::TaskStats stats;

 private:
  asterism::ScopedVariables variables_;
};

TEST_F(Job, RunsEveryTaskOnceAndRecordsIt) {
  rt::Job job(*engine, stats);
  const rt::Data<int> sums = zeros();
  for (int term = 1; term <= 40; ++term) job.submit(AddTask{sums, term});
  job.wait();
  EXPECT_THAT(std::vector(sums.fetch().begin(), sums.fetch().end()), Each(820));
  std::size_t count = 0;
  for (const rt::TaskStats::Row& row : stats.rows()) count += row.count;
  EXPECT_EQ(count, 40);
}

TEST_F(Job, RunsATaskOnEveryMemberOfItsTeam) {
  rt::Job job(*engine, stats, {.team_size = 3});
  const rt::Data<int> answers = zeros(4);
  job.submit(RollCallTask{answers});
  job.wait();
  EXPECT_THAT(std::vector(answers.fetch().begin(), answers.fetch().end()), ElementsAre(3, 3, 3, 0));
  EXPECT_EQ(stats.rows().at(0).placement.team_size, 3);
}

TEST_F(Job, FinishesEachStageOfATeamBeforeTheNext) {
  rt::Job job(*engine, stats, {.team_size = 3});
  const rt::Data<int> rows = zeros();
  job.submit(RelayTask{rows});
  job.wait();
  int expected = 0;
  for (std::size_t i = RelayTask::width; i < length; i += RelayTask::width)
    expected = (RelayTask::width * expected + 1) % RelayTask::modulus;
  EXPECT_EQ(rows.fetch().back(), expected);
}

TEST_F(Job, CarriesAnErrorOutOfATaskAndLeavesTheRuntimeUsable) {
  {
    rt::Job job(*engine, stats);
    const rt::Data<int> sums = zeros();
    job.submit(AddTask{sums, -7});
    EXPECT_EQ(support::message_of<asterism::InputError>([&] { job.wait(); }), "-7 is negative");
    job.submit(AddTask{sums, 1});
    EXPECT_EQ(sums.fetch()[0], 0);
  }
  rt::Job job(*engine, stats);
  const rt::Data<int> sums = zeros();
  job.submit(AddTask{sums, 1});
  EXPECT_EQ(sums.fetch()[0], 1);
}

TEST_F(Job, AWindowBoundsTheBuffersAndReportsProgress) {
  rt::Job job(*engine, stats);
  std::deque<rt::Data<int>> buffers;
  std::vector<std::uint64_t> progress;
  asterism::pipeline::BatchLimiter limiter(
      job, 2, {.total = 50}, [&](const asterism::Progress& p) { progress.push_back(p.done); });
  for (int batch = 0; batch < 5; ++batch) {
    const std::size_t slot = limiter.next(10);
    if (slot == buffers.size()) buffers.push_back(zeros());
    EXPECT_EQ(buffers[slot].fetch()[0], batch / 2);
    job.submit(AddTask{buffers[slot], 1});
  }
  limiter.drain();
  EXPECT_EQ(buffers.size(), 2);
  EXPECT_THAT(progress, ElementsAre(0, 10, 20, 30, 40, 50));
}

TEST_F(Job, TasksWorkInBorrowedMemory) {
  rt::Job job(*engine, stats);
  std::vector<int> own(length, 1);
  {
    const rt::Handle borrowed(own.data(), length * sizeof(int), asterism::Device());
    job.submit(AddTask{{&borrowed}, 2});
  }
  EXPECT_THAT(own, Each(3));
}

TEST_F(Job, WorkersSleepDuringALoopAndBetweenJobs) {
  // Three spinning workers would use at least 0.3 s.
  const auto processor_seconds_of_a_nap = [] {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    const std::clock_t before = std::clock();
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    return static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC;
  };
  {
    rt::Job job(*engine, stats);
    job.parallel_for(1, [&](std::size_t) { EXPECT_LT(processor_seconds_of_a_nap(), 0.1); });
  }
  EXPECT_LT(processor_seconds_of_a_nap(), 0.1);
}

TEST_F(Job, ALoopThrowsTheErrorOfItsFirstIteration) {
  EXPECT_EQ(support::message_of<asterism::RunError>([&] {
              engine->parallel_for(100, [](std::size_t i) {
                if (i >= 31) asterism::fail_run("{}", i);
              });
            }),
            "31");
}

}  // namespace
