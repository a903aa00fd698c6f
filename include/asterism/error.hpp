#pragma once

#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "asterism/export.hpp"

namespace asterism {

/// The base of every error that the library raises on purpose. The message is one line.
///
/// Messages and log lines mark each option with backquotes, by its path in the struct of options,
/// as in `scan.bin`, and a value of it as in `ctf = off`.
class ASTERISM_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The options, the environment or an input file are wrong. The programs exit with 2.
class ASTERISM_API InputError : public Error {
 public:
  using Error::Error;
};

/// Valid work could not be finished: a full disk, a failing device. The programs exit with 1.
class ASTERISM_API RunError : public Error {
 public:
  using Error::Error;
};

/// The run's `cancel` callback, on any rank, asked for a stop.
class ASTERISM_API Cancelled : public Error {
 public:
  using Error::Error;
};

/// The message in the words of a program's own users. `name_of` is given each marked part without
/// its backquotes, and a part for which it returns nothing stays as it is.
ASTERISM_API std::string rename_options(
    std::string_view message,
    const std::function<std::optional<std::string>(std::string_view)>& name_of);

}  // namespace asterism
