#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "asterism/export.hpp"
#include "asterism/input.hpp"

// Each struct of options has an `options_of()`, which describes its members. The library's range
// checks, the programs' flags and the reference pages all come from these tables.
namespace asterism {

/// Evenly spaced values. `to` is not included.
struct Range {
  double from = 0;
  double to = 0;
  double step = 1;
};

/// The value of an option that is one of some words.
struct Choice {
  std::vector<std::string_view> words;
  /// These two count the words from 0.
  std::optional<std::size_t> chosen;
  std::function<void(std::size_t)> choose;
};

/// The member that holds an option. It is std::monostate if no type here fits.
using OptionValue = std::variant<std::monostate, Choice, bool*, int*, std::uint64_t*, double*,
                                 std::string*, std::filesystem::path*, Input*, std::array<int, 2>*,
                                 std::vector<std::string>*, std::vector<std::filesystem::path>*,
                                 std::optional<int>*, std::optional<std::int64_t>*,
                                 std::optional<std::uint64_t>*, std::optional<double>*,
                                 std::optional<std::string>*, std::optional<std::array<int, 2>>*,
                                 std::optional<std::array<double, 2>>*, std::optional<Range>*>;

/// The least and the greatest value that each number of an option may have.
struct ValueRange {
  /// As the greatest value, it is no more than a guard against overflow.
  static constexpr double unbounded = 1e9;

  double least;
  double most = unbounded;
};

/// What only some options have.
struct OptionDetails {
  std::string_view unit{};
  std::optional<ValueRange> range{};
  /// The default in words, where the member's own value does not tell it.
  std::string_view otherwise{};
  /// How the value is written, such as "FROM,TO".
  std::string_view form{};
  /// The value that the flag gives if it stands alone.
  std::string_view alone{};
  /// What a refusal of the range adds, because the unit is easily mistaken.
  std::string_view reminder{};
  /// The flag sets a bool to false.
  bool is_negated = false;
};

/// The description of one option.
struct Option {
  /// Its path in the struct, such as "scan.bin". Messages and help mark it as `scan.bin`.
  std::string member;
  /// Such as "-n,--npt". Empty if it has no flag of its own.
  std::string_view flags;
  OptionValue value;
  /// Empty if another row describes the flag.
  std::string_view help{};
  OptionDetails details{};
  /// The heading that it stands under.
  std::string_view group{};
};

/// It points into the struct that it describes.
using OptionTable = std::vector<Option>;

/// These are for a program's help, and are empty where the row says nothing.
ASTERISM_API std::string describe_default(const Option& row);
ASTERISM_API std::string describe_range(const Option& row);
/// Its help, its unit and its default.
ASTERISM_API std::string describe_option(const Option& row);

}  // namespace asterism
