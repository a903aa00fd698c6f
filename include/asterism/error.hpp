#pragma once

#include <stdexcept>

#include "asterism/export.hpp"

namespace asterism {

/// Base of every error that the library raises on purpose. The message is one line.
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

}  // namespace asterism
