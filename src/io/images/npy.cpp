#include "io/images/npy.hpp"

#include <charconv>
#include <cmath>
#include <limits>

#include "base/fail.hpp"
#include "io/core/byte_order.hpp"
#include "io/images/npy_header.hpp"

namespace asterism::io {
namespace {

constexpr std::size_t longest_record = std::size_t{1} << 20U;

template <class Byte, class Short, class Word, class Long>
double load_integer(const std::byte* at, const RecordReader::Field& field) {
  if (field.bytes == 1) return load<Byte>(at);
  if (field.bytes == 2) return load<Short>(at, field.big_endian);
  if (field.bytes == 4) return load<Word>(at, field.big_endian);
  return static_cast<double>(load<Long>(at, field.big_endian));
}

}  // namespace

RecordReader::RecordReader(std::filesystem::path path) : file_(std::move(path)) {
  const NpyHeader header = read_npy_header(file_);
  data_offset_ = header.data_offset;
  parse_header(header.text);
  if ((file_.size() - data_offset_) / record_bytes_ < rows_) {
    fail_input("{} is truncated: it has {} bytes, and its {} records need {}",
               file_.path().string(), file_.size(), rows_, data_offset_ + rows_ * record_bytes_);
  }
}

void RecordReader::parse_header(std::string_view header) {
  NpyCursor list{header};
  list.seek("'descr'");
  list.expect('[');
  while (list.accept('(')) {
    const std::string name(list.quoted());
    const std::string_view type = list.quoted();
    const double count = list.accept('(') ? list.product() : 1;
    list.expect(')');
    std::uint32_t size = 0;
    if (type.size() >= 3) std::from_chars(type.data() + 2, type.data() + type.size(), size);
    if (size == 0 || count > longest_record) list.failed = true;
    if (list.failed) break;
    fields_.push_back({name, type[1], type[0] == '>', std::size_t{size} * (type[1] == 'U' ? 4 : 1),
                       static_cast<std::size_t>(count), record_bytes_});
    record_bytes_ += fields_.back().bytes * fields_.back().count;
    if (record_bytes_ > longest_record) list.failed = true;
  }
  list.expect(']');

  NpyCursor shape{header};
  shape.seek("'shape'");
  shape.expect('(');
  const double rows = shape.product();
  if (list.failed || shape.failed || record_bytes_ == 0 ||
      rows > std::numeric_limits<std::uint32_t>::max()) {
    fail_input("{} is not a NumPy array of records with plain named fields", file_.path().string());
  }
  rows_ = static_cast<std::size_t>(rows);
}

const RecordReader::Field* RecordReader::find(std::string_view name) const {
  const auto found = std::ranges::find(fields_, name, &Field::name);
  return found != fields_.end() ? &*found : nullptr;
}

void RecordReader::go_to(std::size_t index) {
  const std::size_t held = block_.size() / record_bytes_;
  if (index < first_in_block_ || index >= first_in_block_ + held) {
    // Blocks grow while records follow one another, so that jumps read little.
    const std::size_t wanted = index == first_in_block_ + held ? 2 * held + 1 : 1;
    block_.resize(std::min({wanted, longest_record / record_bytes_, rows_ - index}) *
                  record_bytes_);
    file_.read_at(data_offset_ + index * record_bytes_, block_);
    first_in_block_ = index;
  }
  record_ = block_.data() + (index - first_in_block_) * record_bytes_;
  row_ = index + 1;
}

std::uint64_t RecordReader::identifier(const Field& field) const {
  if ((field.kind != 'u' && field.kind != 'i') || field.bytes != 8 || field.count != 1) {
    fail(fmt::format("{} has type {}{}; expected one integer of 64 bits", field.name, field.kind,
                     field.bytes));
  }
  return load<std::uint64_t>(record_ + field.offset, field.big_endian);
}

double RecordReader::any_number(const Field& field, std::size_t element) const {
  const bool is_real = field.kind == 'f' && field.bytes >= 4;
  const bool is_integer = field.kind == 'i' || field.kind == 'u' || field.kind == 'b';
  if (!(is_real || is_integer) || !std::has_single_bit(field.bytes) || field.bytes > 8 ||
      element >= field.count) {
    fail(fmt::format("{} holds {} of type {}{}; expected {} or more numbers", field.name,
                     field.count, field.kind, field.bytes, element + 1));
  }
  const std::byte* at = record_ + field.offset + element * field.bytes;
  if (field.kind == 'i') {
    return load_integer<std::int8_t, std::int16_t, std::int32_t, std::int64_t>(at, field);
  }
  if (is_integer) {
    return load_integer<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>(at, field);
  }
  return field.bytes == 4 ? load<float>(at, field.big_endian) : load<double>(at, field.big_endian);
}

double RecordReader::number(const Field& field, std::size_t element) const {
  const double value = any_number(field, element);
  if (!(std::abs(value) <= std::numeric_limits<float>::max())) {
    fail(fmt::format("{} is {}; expected a finite number", field.name, value));
  }
  return value;
}

std::string_view RecordReader::text(const Field& field) const {
  if (field.kind != 'S' || field.count != 1) {
    fail(fmt::format("{} has type {}; expected a byte string", field.name, field.kind));
  }
  const std::string_view padded(reinterpret_cast<const char*>(record_ + field.offset), field.bytes);
  return padded.substr(0, padded.find('\0'));
}

std::string RecordReader::as_text(const Field& field) const {
  if (field.kind == 'S') return std::string(text(field));
  if (field.kind == 'u' && field.bytes == 8) return fmt::to_string(identifier(field));
  const double value = number(field);
  return field.kind == 'f' && field.bytes == 4 ? fmt::to_string(static_cast<float>(value))
                                               : fmt::to_string(value);
}

void RecordReader::fail(std::string_view problem) const {
  fail_input("{}, row {}: {}", file_.path().string(), row_, problem);
}

}  // namespace asterism::io
