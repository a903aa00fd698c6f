#include "asterism/export.hpp"
#include "programs.hpp"
#include "signals.hpp"

// The programs of a wheel are in its compiled module, so that the wheel holds the library only
// once. NOLINTNEXTLINE(bugprone-exception-escape): only a mistake in the flags' names could
extern "C" ASTERISM_API int asterism_run_program(const char* name, int count, char** arguments) {
  using namespace asterism::apps;
  prepare_process();
  const auto run = std::string(name) == "asterism" ? run_asterism : run_reconstruct_fourier;
  return run({arguments, arguments + count});
}
