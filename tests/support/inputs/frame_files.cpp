#include "support/inputs/frame_files.hpp"

#include <fmt/format.h>
#include <lz4.h>

#include <algorithm>
#include <cstring>
#include <map>

namespace support {
namespace {

std::size_t size_of(const TypeName& type) { return static_cast<std::size_t>(type[2] - '0'); }

std::string integer(std::int64_t value, std::size_t bytes, bool big_endian = false) {
  std::string text(bytes, '\0');
  std::memcpy(text.data(), &value, bytes);
  if (big_endian) std::ranges::reverse(text);
  return text;
}

std::string shuffled(const std::string& elements, std::size_t size) {
  const std::size_t count = elements.size() / size;
  std::string planes(elements.size(), '\0');
  for (std::size_t element = 0; element < count; ++element) {
    for (std::size_t bit = 0; bit < 8 * size; ++bit) {
      if ((elements[element * size + bit / 8] >> bit % 8 & 1) != 0)
        planes[(bit * count + element) / 8] |= static_cast<char>(1U << element % 8);
    }
  }
  return planes;
}

}  // namespace

hid_t hdf5_type(const TypeName& type) {
  const std::map<std::string, hid_t> types = {
      {"i1", H5T_STD_I8LE},   {"u1", H5T_STD_U8LE},  {"b1", H5T_STD_U8LE},  {"i2", H5T_STD_I16LE},
      {"u2", H5T_STD_U16LE},  {"i4", H5T_STD_I32LE}, {"u4", H5T_STD_U32LE}, {"i8", H5T_STD_I64LE},
      {"f4", H5T_IEEE_F32LE}, {"f8", H5T_IEEE_F64LE}};
  const hid_t copy = H5Tcopy(types.at(type.substr(1)));
  if (type[0] == '>') H5Tset_order(copy, H5T_ORDER_BE);
  return copy;
}

std::string bytes_of(const std::vector<double>& values, const TypeName& type) {
  std::vector<double> room = values;
  H5Tconvert(H5T_NATIVE_DOUBLE, hdf5_type(type), room.size(), room.data(), nullptr, H5P_DEFAULT);
  return {reinterpret_cast<const char*>(room.data()), room.size() * size_of(type)};
}

std::string format_edf(const Stack& stack, const TypeName& type, const std::string& items) {
  const std::map<std::string, std::string> names = {
      {"i1", "SignedByte"},    {"u1", "UnsignedByte"},  {"i2", "SignedShort"},
      {"u2", "UnsignedShort"}, {"i4", "SignedInteger"}, {"u4", "UnsignedLong"},
      {"f4", "FloatValue"},    {"f8", "DoubleValue"}};
  std::string file;
  for (int page = 0; page < stack.pages(); ++page) {
    const std::string data = bytes_of(pages_of(stack, page, 1).values, type);
    std::string header = fmt::format(
        "{{\nByteOrder = {}ByteFirst ;\nDataType = {} ;\nDim_1 = {} ;\nDim_2 = {} ;\nSize = {} "
        ";\n{}",
        type[0] == '>' ? "High" : "Low", names.at(type.substr(1)), stack.width, stack.height,
        data.size(), items);
    header.resize((header.size() + 2 + 511) / 512 * 512 - 2, ' ');
    file += header + "}\n" + data;
  }
  return file;
}

std::string format_cbf(const Stack& frame, const std::string& lines) {
  std::string data;
  std::int64_t previous = 0;
  for (const double value : frame.values) {
    const std::int64_t step = static_cast<std::int64_t>(value) - previous;
    previous += step;
    std::size_t bytes = 1;
    for (; bytes < 8 && std::abs(step) >> (8 * bytes - 1) != 0; bytes *= 2)
      data += integer(std::int64_t{1} << (8 * bytes - 1), bytes);
    data += integer(step, bytes);
  }
  return fmt::format(
      "###CBF: VERSION 1.5\r\n{}_array_data.data\r\n;\r\n--CIF-BINARY-FORMAT-SECTION--\r\n"
      "Content-Type: application/octet-stream;\r\n     conversions=\"x-CBF_BYTE_OFFSET\"\r\n"
      "X-Binary-Size: {}\r\nX-Binary-Element-Type: \"signed 32-bit integer\"\r\n"
      "X-Binary-Size-Fastest-Dimension: {}\r\nX-Binary-Size-Second-Dimension: {}\r\n\r\n"
      "\x0c\x1a\x04\xd5{}\r\n--CIF-BINARY-FORMAT-SECTION----\r\n;\r\n",
      lines, data.size(), frame.width, frame.height, data);
}

std::string format_npy(const Stack& stack, const TypeName& type) {
  const std::string header = fmt::format(
      "{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}, {}), }}\n", type,
      stack.pages() > 1 ? fmt::format("{}, ", stack.pages()) : "", stack.height, stack.width);
  return "\x93NUMPY" + integer(1, 2) + integer(std::ssize(header), 2) + header +
         bytes_of(stack.values, type);
}

std::string format_fit2d_mask(const Stack& mask) {
  std::string file;
  for (const int word : {int{'M'}, int{'A'}, int{'S'}, int{'K'}, mask.width, mask.height, 1})
    file += integer(word, 4);
  file.resize(1024);
  for (int row = 0; row < mask.height; ++row) {
    for (int first = 0; first < mask.width; first += 32) {
      std::int64_t word = 0;
      for (int bit = 0; bit < 32 && first + bit < mask.width; ++bit)
        word |= std::int64_t{mask(0, row, first + bit) != 0} << bit;
      file += integer(word, 4);
    }
  }
  return file;
}

std::string compress_frame(const Stack& frame, const ChunkStyle& style) {
  const std::string raw = bytes_of(frame.values, style.type);
  const std::size_t size = size_of(style.type);
  const std::size_t coded = style.bitshuffle ? raw.size() / (8 * size) * (8 * size) : raw.size();
  std::string chunk = integer(std::ssize(raw), 8, true) +
                      integer(static_cast<std::int64_t>(style.block_bytes), 4, true);
  for (std::size_t first = 0; first < coded; first += style.block_bytes) {
    std::string block = raw.substr(first, std::min(style.block_bytes, coded - first));
    if (style.bitshuffle) block = shuffled(block, size);
    std::string packed(2 * block.size() + 32, '\0');
    packed.resize(static_cast<std::size_t>(LZ4_compress_default(block.data(), packed.data(),
                                                                static_cast<int>(block.size()),
                                                                static_cast<int>(packed.size()))));
    if (!style.bitshuffle && packed.size() >= block.size()) packed = block;
    chunk += integer(std::ssize(packed), 4, true) + packed;
  }
  return chunk + raw.substr(coded);
}

std::vector<std::string> compress_frames(const Stack& stack, const ChunkStyle& style) {
  std::vector<std::string> chunks(static_cast<std::size_t>(stack.pages()));
  for (int page = 0; std::string & chunk : chunks)
    chunk = compress_frame(pages_of(stack, page++, 1), style);
  return chunks;
}

void write_chunks(const fs::path& path, const Stack& stack, const ChunkStyle& style,
                  const std::vector<std::string>& chunks, int rows) {
  const auto size = [](int value) { return static_cast<hsize_t>(value); };
  const std::array shape = {size(stack.pages()), size(stack.height), size(stack.width)};
  const std::array chunk = {size(1), size(rows > 0 ? rows : stack.height), shape[2]};
  const hid_t layout = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_chunk(layout, 3, chunk.data());
  const std::array<unsigned, 5> values = {0, 4, static_cast<unsigned>(size_of(style.type)), 0, 2};
  H5Pset_filter(layout, style.bitshuffle ? 32008 : 32004, H5Z_FLAG_OPTIONAL,
                style.bitshuffle ? 5 : 1, values.data());
  const hid_t links = H5Pcreate(H5P_LINK_CREATE);
  H5Pset_create_intermediate_group(links, 1);
  const hid_t file = H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  const hid_t dataset =
      H5Dcreate2(file, "/entry/data/data", hdf5_type(style.type),
                 H5Screate_simple(3, shape.data(), nullptr), links, layout, H5P_DEFAULT);
  for (hsize_t row = 0; const std::string& bytes : chunks) {
    const std::array<hsize_t, 3> corner = {row / shape[1], row % shape[1], 0};
    if (!bytes.empty())
      H5Dwrite_chunk(dataset, H5P_DEFAULT, 0, corner.data(), bytes.size(), bytes.data());
    row += chunk[1];
  }
  H5Dclose(dataset);
  H5Fclose(file);
}

void write_eiger(const std::string& name, const Stack& stack, int per_file, int links,
                 const std::vector<double>& pixel_mask) {
  const std::string settings = "/entry/instrument/detector/detectorSpecific/";
  const Hdf5Maker master(name + "_master.h5");
  master.numbers(settings + "nimages", {1});
  master.numbers(settings + "ntrigger", {1.0 * stack.pages()});
  if (!pixel_mask.empty())
    master.image(settings + "pixel_mask", {stack.width, stack.height, pixel_mask});
  for (int i = 0; i < links; ++i) {
    const fs::path data = fmt::format("{}_data_{:06}.h5", name, i + 1);
    master.link(fmt::format("/entry/data/data_{:06}", i + 1), data.filename(), "/entry/data/data");
    const int count = std::min(per_file, stack.pages() - i * per_file);
    if (count > 0) write_packed(data, pages_of(stack, i * per_file, count));
  }
}

}  // namespace support
