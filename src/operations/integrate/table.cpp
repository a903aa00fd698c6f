#include "operations/integrate/table.hpp"

#include "base/fail.hpp"
#include "codelets/integrate/tile_maker.hpp"

namespace asterism::integrate {

std::optional<HostTable> make_table(const runtime::Engine& engine, const Layout& layout,
                                    double most_bytes) {
  const std::size_t across = layout.tiling.across();
  std::vector<HostTable::Band> bands(layout.tiling.bands());
  // StarPU counts an array's elements in 32 bits.
  most_bytes = std::min(most_bytes, 0x1p32 * sizeof(BinWeight));
  std::atomic<std::size_t> bytes = 0;
  const auto fits = [&] { return static_cast<double>(bytes) < most_bytes; };
  engine.parallel_for(bands.size(), [&](std::size_t number) {
    HostTable::Band& band = bands[number];
    band.terms.reserve(across * tile_pixels);
    band.shares.reserve(2 * across * tile_pixels);
    const auto maker = std::make_unique<TileMaker>(layout);
    for (std::size_t i = 0; i < across && fits(); ++i) {
      const TileWeights tile = maker->make(number * across + i);
      band.starts.push_back({band.runs.size(), band.shares.size()});
      band.terms.insert(band.terms.end(), tile.terms, tile.terms + tile_pixels);
      band.runs.insert(band.runs.end(), tile.runs, tile.runs + tile.run_count);
      band.shares.insert(band.shares.end(), tile.shares, tile.shares + maker->share_count());
      bytes += tile_pixels * sizeof(PixelTerms) + tile.run_count * sizeof(BinRun) +
               maker->share_count() * sizeof(BinWeight);
    }
  });
  if (!fits()) return std::nullopt;
  std::vector<TileStart> starts(1);
  for (const HostTable::Band& band : bands)
    starts.push_back(
        {starts.back().run + band.runs.size(), starts.back().share + band.shares.size()});
  return HostTable{std::move(bands), std::move(starts), across};
}

TableData::TableData(runtime::Job& job, HostTable host_table)
    : share_count_(host_table.starts.back().share),
      starts_(host_table.bands.size() * host_table.across + 1),
      terms_(host_table.bands.size() * host_table.across * tile_pixels),
      runs_(host_table.starts.back().run),
      shares_(host_table.starts.back().share) {
  starts_.to_fill().back() = host_table.starts.back();
  job.parallel_for(host_table.bands.size(), [&](std::size_t number) {
    const HostTable::Band band = std::move(host_table.bands[number]);
    const TileStart first = host_table.starts[number];
    for (std::size_t tile = number * host_table.across; const TileStart& start : band.starts)
      starts_.to_fill()[tile++] = {first.run + start.run, first.share + start.share};
    std::ranges::copy(band.terms, terms_.to_fill().data() + number * band.terms.size());
    std::ranges::copy(band.runs, runs_.to_fill().data() + first.run);
    std::ranges::copy(band.shares, shares_.to_fill().data() + first.share);
  });
}

void TableData::index_bins(const Layout& layout) {
  const std::span<const TileStart> starts = starts_.to_fill().first(layout.tiling.tiles() + 1);
  const std::span<const BinRun> runs = runs_.to_fill().first(starts.back().run);
  std::vector<BinSpan> bins(layout.bins());
  std::vector<std::array<double, 2>> darks_and_shares(bins.size());
  for (const BinRun& run : runs) {
    ++bins[run.bin].runs;
    bins[run.bin].shares += run.count;
    darks_and_shares[run.bin][0] += run.darks;
    darks_and_shares[run.bin][1] += run.shares;
  }
  std::uint32_t next = 0;
  for (std::size_t i = 0; BinSpan & bin : bins) {
    const auto [darks, shares] = darks_and_shares[i++];
    bin.mean_dark = shares > 0 ? static_cast<float>(darks / shares) : 0;
    bin.first_run = next;
    next += std::exchange(bin.runs, 0);
  }
  const std::span<RunPlace> places = runs_by_bin_.emplace(runs.size()).to_fill();
  for (std::uint32_t tile = 0; tile < layout.tiling.tiles(); ++tile) {
    const TilePlace place = layout.tiling.place_of(tile);
    const TileStart start = starts[tile];
    for (const BinRun& run : runs.subspan(start.run, starts[tile + 1].run - start.run)) {
      places[bins[run.bin].first_run + bins[run.bin].runs++] = {
          static_cast<std::uint32_t>(start.share + run.first), run.count, tile,
          static_cast<std::uint32_t>(place.top * layout.tiling.width + place.left)};
    }
  }
  bins_.emplace(bins);
}

bool Tables::is_needed() const {
  const runtime::PlacementOverrides& overrides = run_.engine().environment().overrides;
  return problem_.options.median || overrides.variant == runtime::Variant::lookup ||
         overrides.device == DeviceKind::cuda || job_.machine().cpu_workers == 0;
}

// A table costs about one pass of the dynamic variant, so it pays from the second pass on.
bool Tables::pays(const LayoutRun& part, int frames) const {
  const DetectorFrames& input = problem_.input_of(part);
  const std::optional<io::StridedImages> array = input.source.frames->in_memory();
  const bool has_passes = (array && array->is_on_gpu()) || frames > plan_.depth ||
                          (problem_.is_open_ended() && part.wavelength == 0) ||
                          clip_rounds_of(problem_.options) > 0;
  return has_passes &&
         (run_.engine().environment().overrides.variant != runtime::Variant::dynamic ||
          !job_.machine().gpus.empty());
}

const TableData* Tables::find(const LayoutRun& part, int frames) {
  auto found = entries_.find(part.geometry);
  if (found != entries_.end() && found->second.wavelength == part.wavelength &&
      found->second.mask_revision == problem_.mask_revision)
    return found->second.table ? &*found->second.table : nullptr;
  if (!is_needed() && !pays(part, frames)) return nullptr;

  job_.wait();
  entries_.erase(part.geometry);
  if (entries_.size() >= plan_.tables) entries_.clear();
  const Layout layout = problem_.layout_of(part);
  std::optional<HostTable> made;
  {
    const runtime::PauseWorkers pause;
    made = make_table(run_.engine(), layout, plan_.table_bytes);
  }
  if (!made && is_needed()) {
    fail_input(
        "a table of the pixels' shares of {} bins needs more than the {} that is left for it",
        layout.bins(), describe_bytes(plan_.table_bytes));
  }
  Entry& entry = entries_.try_emplace(part.geometry, Entry{part.wavelength, problem_.mask_revision})
                     .first->second;
  if (!made) return nullptr;
  TableData& table = entry.table.emplace(job_, *std::move(made));
  if (problem_.options.median) table.index_bins(layout);
  return &table;
}

}  // namespace asterism::integrate
