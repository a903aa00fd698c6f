#include "command_line.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <iostream>
#include <new>

#include "asterism/error.hpp"
#include "signals.hpp"

namespace asterism::apps {
namespace {

// An unset shell variable would otherwise drop a mask, or pass for a zero.
void refuse_empty_values(const Arguments& words) {
  for (std::string_view before = "the program's name"; const std::string& word : words) {
    if (word.empty()) throw InputError(fmt::format("the value after {} is empty", before));
    if (word.starts_with("--") && word.find('=') == word.size() - 1)
      throw InputError(fmt::format("the value after {} is empty", word));
    before = word;
  }
}

std::string without_leading_zeros(std::string number) {
  const std::size_t start = std::min(number.find_first_not_of("+-"), number.size());
  const std::size_t digit = std::min(number.find_first_not_of('0', start), number.size() - 1);
  const bool is_decimal = number.find_first_not_of("0123456789", start) == std::string::npos;
  return is_decimal && digit > start ? number.erase(start, digit - start) : number;
}

// CLI11 takes 010, as `seq -w` writes it, for octal.
void keep_integers_decimal(CLI::App& app) {
  for (CLI::Option* option : app.get_options()) {
    const std::string type = option->get_type_name();
    if (type.starts_with("INT") || type.starts_with("UINT"))
      option->transform(without_leading_zeros);
  }
  for (CLI::App* command : app.get_subcommands({})) keep_integers_decimal(*command);
}

// CLI11 would first miss the flag that was meant, or call this one's value unexpected.
std::optional<std::string> find_unknown_flag(const CLI::App& app) {
  for (const std::string& word : app.remaining(true)) {
    const std::size_t name = word.find_first_not_of('-');
    if (name > 0 && name < word.size() && std::isalpha(static_cast<unsigned char>(word[name])) != 0)
      return word.substr(0, word.find('='));
  }
  return std::nullopt;
}

// A result that was printed must have arrived.
void finish_printing() {
  errno = 0;
  if (std::cout.flush() && std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return;
  throw RunError(fmt::format("cannot write to standard output: {}",
                             errno != 0 ? std::strerror(errno) : "an earlier write failed"));
}

}  // namespace

int run_program(CLI::App& app, Program& program, const std::function<Arguments()>& arguments) {
  const auto end = [&](const std::optional<Failure>& own) {
    std::optional<Failure> failure = program.finish_all(own);
    if (failure && program.is_root()) {
      std::ranges::replace(failure->message, '\n', ' ');
      std::fputs(fmt::format("{}: error: {}\n", app.get_name(),
                             program.console.with_flags(failure->message))
                     .c_str(),
                 stderr);
    }
    return failure ? failure->status : 0;
  };
  const auto fail = [&](int status, const std::string& message) {
    return end(Failure{status, message});
  };
  const auto refuse = [&](const std::string& message) {
    const std::optional<std::string> flag = find_unknown_flag(app);
    return fail(2, flag ? fmt::format("unknown flag {} (see --help)", *flag) : message);
  };
  try {
    program.launch.emplace();
    app.set_version_flag("--version", fmt::format("{} {}", app.get_name(), version()));
    app.add_flag("--reference")->group("")->trigger_on_parse()->each([&](const std::string&) {
      fmt::print("{}", format_reference(app, program));
      throw CLI::Success();
    });
    Arguments last_first = arguments();
    refuse_empty_values(last_first);
    keep_integers_decimal(app);
    std::reverse(last_first.begin(), last_first.end());
    try {
      app.parse(last_first);
    } catch (const CLI::Success& done) {
      if (program.is_root()) app.exit(done);
    }
    finish_printing();
    return end({});
  } catch (const CLI::Error& error) {
    return refuse(fmt::format("{} (see --help)", error.what()));
  } catch (const InputError& error) {
    return refuse(error.what());
  } catch (const Cancelled& cancelled) {
    const int status = fail(1, fmt::format("interrupted: {}", cancelled.what()));
    program.launch.reset();
    end_by_signal();
    return status;
  } catch (const std::bad_alloc&) {
    return fail(1, "out of memory");
  } catch (const std::exception& error) {
    return fail(1, error.what());
  }
}

}  // namespace asterism::apps
