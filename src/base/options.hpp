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
  using Value = typename decltype(own)::value_type;
  return {{words.begin(), words.end()},
          own ? std::optional(static_cast<std::size_t>(*own)) : std::nullopt,
          [&member](std::size_t word) { member = static_cast<Value>(word); }};
}

template <class T>
Choice choice(T& member, std::initializer_list<std::string_view> words) {
  return choice(member, std::span(words));
}

/// These rows under one heading.
OptionTable group(std::string_view heading, OptionTable rows);

/// The table of a struct that is the member `name` of another.
OptionTable nested(std::string_view name, OptionTable rows);

OptionTable operator+(OptionTable first, const OptionTable& second);

/// Refuses the first value that is outside its range.
void check_ranges(const OptionTable& table);

template <class Options>
void check_ranges_of(const Options& options) {
  check_ranges(options_of(const_cast<Options&>(options)));
}

}  // namespace asterism
