#include "io/core/text.hpp"
#include "io/diffraction/formats.hpp"
#include "io/diffraction/single_image.hpp"

namespace asterism::io {
namespace {

constexpr std::string_view length_key = "HEADER_BYTES";
constexpr std::string_view ratio_key = "RAXIS_COMPRESSION_RATIO";

std::size_t length_of(const HeaderItems& header) {
  return static_cast<std::size_t>(header.whole(length_key, 32, 1 << 20));
}

HeaderItems read_header(GzipFile& file) {
  std::string text = file.text_at(0, 32);
  text += file.text_at(text.size(), length_of(HeaderItems(file.path(), text)) - text.size());
  // The padding may hold an earlier header.
  return {file.path(), text.substr(0, text.find("\n}"))};
}

PixelFormat format_of(const HeaderItems& header) {
  using enum PixelType;
  const std::map<std::string, PixelType> types = {
      {"unsigned_short", uint16}, {"unsigned short int", uint16},
      {"signed_short", int16},    {"short int", int16},
      {"unsigned_long", uint32},  {"unsigned long int", uint32},
      {"signed_long", int32},     {"long int", int32},
      {"unsigned char", uint8},   {"signed char", int8},
      {"float", float32},         {"float ieee", float32}};
  const char* key = header.find("Data_type") ? "Data_type" : "TYPE";
  const std::string name = lower_case(header.text(key, "unsigned_short"));
  // "mad" names d*TREK's kind of header, and says nothing of the pixels.
  if (!types.contains(name) && name != "mad") header.fail(key, "a type such as unsigned_short");
  const std::string order = lower_case(header.text("BYTE_ORDER", "little_endian"));
  if (order != "little_endian" && order != "big_endian")
    header.fail("BYTE_ORDER", "little_endian or big_endian");
  return {name == "mad" ? uint16 : types.at(name), order == "big_endian"};
}

// R-AXIS plates store a count above 32767 divided by this, with the top bit set.
std::uint32_t ratio_of(const HeaderItems& header) {
  if (!header.find(ratio_key) || format_of(header).type != PixelType::uint16) return 0;
  return static_cast<std::uint32_t>(header.whole(ratio_key, 0, 65536));
}

Frames::Description describe(const HeaderItems& header) {
  if (header.number("DIM").value_or(2) != 2) header.fail("DIM", "2");
  if (lower_case(header.text("COMPRESSION", "none")) != "none") header.fail("COMPRESSION", "None");
  FrameNotes notes{.wavelength = as_wavelength(1e-10 * header.number("WAVELENGTH").value_or(0))};
  for (const char* key : {"CCD_IMAGE_SATURATION", "SATURATED_VALUE"}) {
    if (header.number(key) > 0) notes.saturation = header.number(key);
  }
  return describe_single_image(
      header.path(), header.whole("SIZE1", 1, longest_side), header.whole("SIZE2", 1, longest_side),
      ratio_of(header) > 0 ? PixelType::uint32 : format_of(header).type, notes);
}

void decode(GzipFile& file, const HeaderItems& header, const Frames::Description& /*about*/,
            const PixelBuffer& pixels) {
  const PixelFormat format = format_of(header);
  const std::vector<std::byte> stored =
      file.bytes_at(length_of(header), pixels.count * bytes_of(format.type));
  const std::uint32_t ratio = ratio_of(header);
  if (ratio == 0) return convert_pixels(stored.data(), format, pixels);
  std::vector<std::uint32_t> counts(pixels.count);
  convert_pixels(stored.data(), format, {PixelType::uint32, counts.data(), counts.size()});
  for (std::uint32_t& count : counts) count = count > 0x7fffU ? (count & 0x7fffU) * ratio : count;
  convert_pixels(std::as_bytes(std::span(counts)).data(), {PixelType::uint32, false}, pixels);
}

std::uint64_t least_bytes(const HeaderItems& header, std::uint64_t pixels) {
  return length_of(header) + pixels * bytes_of(format_of(header).type);
}

}  // namespace

bool is_smv(std::string_view start) {
  return start.starts_with('{') && trimmed(start.substr(1)).starts_with(length_key);
}

std::shared_ptr<Frames> open_smv_frames(const std::filesystem::path& path) {
  return open_single_image(path, {read_header, describe, least_bytes, decode});
}

}  // namespace asterism::io
