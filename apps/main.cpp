#include "programs.hpp"
#include "signals.hpp"

// NOLINTNEXTLINE(bugprone-exception-escape): only a mistake in the flags' names could
int main(int argc, char** argv) {
  asterism::apps::prepare_process();
  return asterism::apps::ASTERISM_PROGRAM({argv + 1, argv + argc});
}
