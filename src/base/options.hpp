#pragma once

#include <span>

#include "asterism/option_table.hpp"
#include "base/checks.hpp"

// For writing the tables of options, and checking against them.
namespace asterism {

/// For an enumeration, which may be optional, or a bool. The words are in the order of its values.
template <class T>
Choice choice(T& member, std::span<const std::string_view> words) {
  std::optional own{member};
  using Value = std::remove_cvref_t<decltype(*own)>;
  return {{words.begin(), words.end()},
          own ? std::optional(static_cast<std::size_t>(*own)) : std::nullopt,
          [&member](std::size_t word) { member = static_cast<Value>(word); }};
}

template <class T>
Choice choice(T& member, std::initializer_list<std::string_view> words) {
  return choice(member, std::span(words));
}

/// A table of options while it is written.
class TableBuilder {
 public:
  /// For the rows that follow.
  void heading(std::string_view text) { heading_ = text; }

  void add(std::string member, std::string_view flags, OptionValue value,
           std::string_view help = {}, const OptionDetails& details = {});

  /// Adds the table of a struct that is the member `name`, with its own headings.
  void nest(std::string_view name, const OptionTable& table);

  [[nodiscard]] OptionTable rows() { return std::move(rows_); }

 private:
  OptionTable rows_;
  std::string_view heading_;
};

/// Refuses the first value that is outside its range. `prefix` leads the members' names.
void check_ranges(const OptionTable& table, std::string_view prefix = {});

template <class Options>
void check_ranges_of(const Options& options) {
  check_ranges(options_of(const_cast<Options&>(options)));
}

}  // namespace asterism
