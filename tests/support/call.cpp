#include "support/call.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <wordexp.h>

#include <stdexcept>

#include "apps/programs.hpp"
#include "base/scoped_variables.hpp"
#include "runtime/machine/environment.hpp"

namespace support {

std::string call_ok(const std::string& line) {
  wordexp_t expanded{};
  if (wordexp(line.c_str(), &expanded, WRDE_NOCMD) != 0)
    throw std::runtime_error("this needs a shell: " + line);
  const asterism::apps::Arguments words(expanded.we_wordv, expanded.we_wordv + expanded.we_wordc);
  wordfree(&expanded);

  asterism::ScopedVariables variables;
  auto word = words.begin();
  for (std::size_t equals = 0; (equals = word->find('=')) != std::string::npos; ++word)
    variables.set(word->substr(0, equals), word->substr(equals + 1));
  if (*word != "asterism" && *word != "reconstruct_fourier")
    throw std::runtime_error("this is not one of our programs: " + line);
  const auto program =
      *word == "asterism" ? asterism::apps::run_asterism : asterism::apps::run_reconstruct_fourier;

  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  const int status = program({word + 1, words.end()});
  const std::string log = testing::internal::GetCapturedStderr();
  std::string out = testing::internal::GetCapturedStdout();
  if (status != 0) throw std::runtime_error(fmt::format("{}\nreturned {}: {}", line, status, log));
  return out;
}

}  // namespace support
