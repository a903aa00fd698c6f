#include "io/particles/star.hpp"

#include <strings.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "base/fail.hpp"
#include "base/numbers_text.hpp"

namespace asterism::io {
namespace {

bool begins_with(std::string_view text, std::string_view prefix) {
  return text.size() >= prefix.size() &&
         strncasecmp(text.data(), prefix.data(), prefix.size()) == 0;
}

bool same_label(std::string_view a, std::string_view b) {
  return a.size() == b.size() && begins_with(a, b);
}

}  // namespace

StarReader::StarReader(std::filesystem::path path, std::vector<std::string> ignored)
    : lines_(std::move(path)), ignored_(std::move(ignored)) {
  advance();
}

void StarReader::advance() {
  if (!lines_.next()) {
    kind_ = Line::end;
    return;
  }
  // A row may start with a path such as data_2024/a.mrc, but then more follows on its line.
  const std::string_view first = lines_.words().front();
  const bool alone = lines_.words().size() == 1;
  if (alone && begins_with(first, "data_")) {
    kind_ = Line::block;
  } else if (alone && same_label(first, "loop_")) {
    kind_ = Line::loop;
  } else {
    kind_ = first.starts_with('_') ? Line::label : Line::row;
  }
}

void StarReader::add_label() {
  const std::string_view label = lines_.words().front().substr(1);
  if (has_label(label)) lines_.fail(fmt::format("the label _{} appears twice", label));
  labels_.emplace_back(label);
}

bool StarReader::next_table() {
  while (next_row()) {
  }
  labels_.clear();
  pair_values_.clear();
  row_ = 0;
  for (; kind_ == Line::block; advance()) block_ = lines_.words().front().substr(5);
  if (kind_ == Line::end) return false;
  if (kind_ == Line::row) {
    lines_.fail(fmt::format("found '{:.40}'; expected data_, loop_ or a _label of a STAR file",
                            lines_.words().front()));
  }

  const bool has_rows = kind_ == Line::loop;
  if (has_rows) advance();
  for (; kind_ == Line::label; advance()) {
    add_label();
    if (has_rows) continue;
    if (lines_.words().size() < 2) {
      lines_.fail(fmt::format("_{} has no value, and no loop_ comes before it", labels_.back()));
    }
    pair_values_.emplace_back(lines_.words()[1]);
  }
  table_ended_ = false;
  return true;
}

bool StarReader::next_row() {
  if (table_ended_) return false;
  if (is_loop() && row_ > 0) advance();
  table_ended_ = is_loop() ? kind_ != Line::row : row_ > 0;
  if (table_ended_) return false;
  ++row_;
  if (is_loop() && lines_.words().size() != labels_.size()) {
    fail(fmt::format("found {}; expected {}, one for each label",
                     counted(lines_.words().size(), "value"), labels_.size()));
  }
  return true;
}

StarReader::Column StarReader::find(std::initializer_list<std::string_view> names) const {
  for (const std::string_view name : names) {
    const auto matches = [&](const std::string& label) { return same_label(label, name); };
    const auto found = std::find_if(labels_.begin(), labels_.end(), matches);
    if (found != labels_.end() && std::none_of(ignored_.begin(), ignored_.end(), matches)) {
      return static_cast<std::size_t>(found - labels_.begin());
    }
  }
  return std::nullopt;
}

std::size_t StarReader::require(std::string_view label, std::string_view purpose) const {
  const Column column = find({label});
  if (!column) {
    fail_input("{}: data_{} has no {} column, which {} needs", path().string(), block_, label,
               purpose);
  }
  return *column;
}

bool StarReader::has_label(std::string_view label) const {
  return std::ranges::any_of(labels_, std::bind_front(same_label, label));
}

std::string_view StarReader::text(std::size_t column) const {
  return pair_values_.empty() ? lines_.words()[column] : pair_values_[column];
}

double StarReader::number(std::size_t column) const {
  const std::optional<double> value = to_number(text(column));
  if (!value || std::abs(*value) > std::numeric_limits<float>::max()) {
    fail_value(column, "a finite number");
  }
  return *value;
}

double StarReader::positive_number(std::size_t column) const {
  const double value = number(column);
  if (value <= 0) fail_value(column, "a positive number");
  return value;
}

int StarReader::whole_number(std::size_t column) const {
  const double value = to_number(text(column)).value_or(0.5);
  if (value != std::trunc(value) || std::abs(value) > std::numeric_limits<int>::max()) {
    fail_value(column, "a whole number");
  }
  return static_cast<int>(value);
}

std::vector<double> StarReader::numbers(std::size_t column) const {
  std::vector<double> values;
  for (const std::string_view field : split_at(text(column), "[], \t")) {
    const std::optional<double> value = to_number(field);
    if (!value) fail_value(column, "a list of numbers such as [0.1,0,-2]");
    values.push_back(*value);
  }
  return values;
}

void StarReader::fail(std::string_view problem) const {
  if (!pair_values_.empty()) fail_input("{}: {}", path().string(), problem);
  fail_input("{}, row {} (line {}): {}", path().string(), row_, line(), problem);
}

void StarReader::fail_value(std::size_t column, std::string_view expected) const {
  fail(fmt::format("{} is '{:.80}'; expected {}", labels_[column], text(column), expected));
}

}  // namespace asterism::io
