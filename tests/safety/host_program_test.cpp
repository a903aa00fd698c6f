// A host program's locale, descriptors and children.

#include <fcntl.h>
#include <sys/wait.h>

#include <clocale>

#include "base/scoped_variables.hpp"
#include "runtime/machine/environment.hpp"
#include "support/jobs/array_jobs.hpp"

namespace {

using testing::HasSubstr;

class HostProgram : public testing::Test {
 protected:
  HostProgram() {
    job.options.frames.inputs = {job.frames.all()};
    job.options.monitor = asterism::Array(job.method.monitor);
  }

  /// The exit status of a child that runs `body` and may take ten seconds.
  static int status_of_child(const std::function<int()>& body) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(10);
      _exit(body());
    }
    int status = -1;
    waitpid(child, &status, 0);
    return status;
  }

  support::Scratch scratch;
  support::IntegrateJob job;
};

TEST_F(HostProgram, AChildThatIsForkedAfterAnOperationGetsAnErrorAndCanEnd) {
  auto runtime = std::make_unique<asterism::Runtime>();
  integrate_frames(*runtime, job.options);
  asterism::IntegrateOptions streamed{.poni = "setup.poni"};
  auto stream = std::make_unique<asterism::IntegrateStream>(*runtime, streamed, job.frames.shape());
  EXPECT_EQ(status_of_child([&] {
              asterism::Runtime fresh;
              int refusals = 0;
              for (const std::function<void()>& call : std::vector<std::function<void()>>{
                       [&] { integrate_frames(*runtime, job.options); },
                       [&] { integrate_frames(fresh, job.options); },
                       [&] { stream->add(job.frames.all()); }})
                refusals += support::message_of<asterism::RunError>(call).find("was forked") !=
                            std::string::npos;
              stream.reset();
              runtime.reset();
              return 3 - refusals;
            }),
            0);
  stream.reset();
  EXPECT_LT(job.error_of(integrate_frames(*runtime, job.options)), 1e-5);
}

TEST_F(HostProgram, NoOutputTakesTheNumberOfAStreamThatItClosed) {
  asterism::Runtime runtime;
  asterism::RunOptions run;
  run.log = [](asterism::LogLevel, std::string_view) {
    EXPECT_EQ(write(STDERR_FILENO, "log", 3), -1);
  };
  job.options.output = "out.h5";
  const int kept = dup(STDERR_FILENO);
  close(STDERR_FILENO);
  integrate_frames(runtime, job.options, run);
  dup2(kept, STDERR_FILENO);
  close(kept);
  EXPECT_THAT(support::read_file("out.h5"), testing::StartsWith("\x89HDF"));
}

TEST_F(HostProgram, ALocaleWithADecimalCommaChangesNothingAndIsKept) {
  if (support::run("localedef -i de_DE -f ISO-8859-1 ./comma").status != 0)
    GTEST_SKIP() << "there are no sources of locales";
  asterism::ScopedVariables variables;
  variables.set("LOCPATH", scratch.path());
  variables.set("STARPU_PERF_MODEL_DIR", "models");
  const std::locale before = std::locale::global(std::locale("comma"));
  for (const bool has_models : {false, true}) {
    std::string log;
    asterism::RunOptions run;
    run.log = [&](asterism::LogLevel, std::string_view line) { log += line; };
    asterism::Runtime runtime;
    EXPECT_LT(job.error_of(integrate_frames(runtime, job.options, run)), 1e-5);
    EXPECT_STREQ(std::localeconv()->decimal_point, ",");
    if (has_models) {
      EXPECT_THAT(log, testing::Not(HasSubstr("calibrated")));
    }
  }
  std::locale::global(before);
}

}  // namespace
