#include "simulate/eiger_writer.hpp"

#include <fmt/format.h>

#include "base/host_device.hpp"
#include "io/hdf5/hdf5_chunk_writer.hpp"
#include "io/hdf5/hdf5_writer.hpp"
#include "simulate/photons.hpp"

namespace asterism::simulate {
namespace {

namespace fs = std::filesystem;

constexpr const char* frames_path = "/entry/data/data";

io::PixelType type_of(const FrameSimulation& s) {
  if (s.bits == 8) return io::PixelType::uint8;
  return s.bits == 16 ? io::PixelType::uint16 : io::PixelType::uint32;
}

io::ChunkFormat format_of(const FrameSimulation& s) { return {s.bitshuffle, bytes_of(type_of(s))}; }

// What a thread keeps from one frame to the next.
struct Workspace {
  std::vector<float> means;
  std::vector<std::uint32_t> counts;
  std::vector<std::byte> chunk;
};

void expose(const FrameSimulation& s, const SimulatedFrames& simulated, int frame,
            Workspace& work) {
  const std::span<const float> means = simulated.means(frame, work.means);
  work.counts.resize(means.size());
  Random random(s.seed, static_cast<std::uint64_t>(frame));
  if (s.noise) {
    count_photons(means, random, work.counts.data());
  } else {
    std::ranges::transform(means, work.counts.begin(), [](double mean) {
      return static_cast<std::uint32_t>(std::min<double>(mean + 0.5, UINT32_MAX));
    });
  }
  const auto marker = static_cast<std::uint32_t>((std::uint64_t{1} << s.bits) - 1);
  std::ranges::transform(work.counts, simulated.blind, work.counts.begin(),
                         [marker](std::uint32_t count, std::uint8_t is_blind) {
                           return is_blind != 0 ? marker : std::min(count, marker);
                         });
  const std::size_t size = bytes_of(type_of(s));
  const std::span bytes = std::as_writable_bytes(std::span(work.counts));
  for (std::size_t i = 0; size < sizeof(std::uint32_t) && i < means.size(); ++i) {
    bytes[i * size] = bytes[4 * i];
    bytes[i * size + size - 1] = bytes[4 * i + size - 1];
  }
  work.chunk = encode_chunk(bytes.first(means.size() * size), format_of(s));
}

void add_entry(io::Hdf5Writer& writer, const FrameSimulation& s) {
  writer.add_group("/entry", "NXentry");
  writer.add_text("/entry/title",
                  fmt::format("Asterism {} simulate frames: seed {}", version(), s.seed));
  writer.add_group("/entry/data", "NXdata");
}

void lay_out_data_file(const OutputFile& file, const FrameSimulation& s,
                       const SimulatedFrames& simulated, int first, int count) {
  io::Hdf5Writer writer(file);
  add_entry(writer, s);
  writer.add_packed(frames_path, type_of(s), {count, simulated.height, simulated.width},
                    format_of(s));
  writer.add_attribute(frames_path, "image_nr_low", first + 1);
  writer.add_attribute(frames_path, "image_nr_high", first + count);
  writer.close();
}

void write_master(const OutputFile& file, const FrameSimulation& s,
                  const SimulatedFrames& simulated, const std::vector<fs::path>& names) {
  const std::string settings = "/entry/instrument/detector/detectorSpecific";
  io::Hdf5Writer writer(file);
  writer.add_attribute("/", "asterism_format", {"1"});
  add_entry(writer, s);
  for (std::size_t i = 1; i < names.size(); ++i)
    writer.add_link(fmt::format("/entry/data/data_{:06}", i), frames_path, names[i].filename());
  if (!simulated.angles.empty()) {
    writer.add_group("/entry/sample", "NXsample");
    writer.add_numbers("/entry/sample/rotation_angle", simulated.angles, "degrees");
  }
  writer.add_group("/entry/instrument", "NXinstrument");
  writer.add_group("/entry/instrument/detector", "NXdetector");
  writer.add_scalar("/entry/instrument/detector/bit_depth_image", s.bits);
  writer.add_group(settings, "NXcollection");
  writer.add_scalar(settings + "/nimages", s.count);
  writer.add_scalar(settings + "/ntrigger", 1);
  const std::uint64_t offset = writer.reserve(settings + "/pixel_mask", io::PixelType::uint32,
                                              {simulated.height, simulated.width});
  writer.close();
  const std::vector<std::uint32_t> mask(simulated.blind.begin(), simulated.blind.end());
  file.write_at(offset, std::as_bytes(std::span(mask)));
}

}  // namespace

fs::path beside_master(const fs::path& master, std::string_view ending) {
  constexpr std::string_view mark = "_master";
  std::string stem = master.stem();
  if (stem.ends_with(mark)) stem.resize(stem.size() - mark.size());
  return master.parent_path() / stem.append(ending);
}

std::vector<fs::path> name_eiger_files(const FrameSimulation& s) {
  std::vector names = {s.output};
  for (int i = 1; i <= divide_up(s.count, s.frames_per_file); ++i)
    names.push_back(beside_master(s.output, fmt::format("_data_{:06}.h5", i)));
  return names;
}

std::list<OutputFile> write_eiger_files(const runtime::Engine& engine, const FrameSimulation& s,
                                        const SimulatedFrames& simulated, const RunOptions& run) {
  const std::vector<fs::path> names = name_eiger_files(s);
  std::list<OutputFile> files;
  std::vector<Workspace> works(static_cast<std::size_t>(engine.host().usable_cores));
  const auto report = [&](int done) {
    if (run.progress)
      run.progress(
          {static_cast<std::uint64_t>(done), static_cast<std::uint64_t>(s.count), "frames"});
  };
  report(0);
  for (int first = 0; first < s.count; first += s.frames_per_file) {
    const int count = std::min(s.frames_per_file, s.count - first);
    OutputFile& file = files.emplace_back(names[files.size() + 1]);
    lay_out_data_file(file, s, simulated, first, count);
    io::Hdf5ChunkWriter writer(file, {frames_path});
    for (int done = 0; done < count;) {
      const std::size_t round = std::min(works.size(), static_cast<std::size_t>(count - done));
      engine.parallel_for(round, [&](std::size_t i) {
        expose(s, simulated, first + done + static_cast<int>(i), works[i]);
      });
      for (std::size_t i = 0; i < round; ++i) writer.write(0, {done++, 0, 0}, works[i].chunk);
      report(first + done);
    }
    writer.close();
    file.close();
  }
  write_master(files.emplace_back(names.front()), s, simulated, names);
  return files;
}

}  // namespace asterism::simulate
