#include "operations/integrate/table.hpp"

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
    : starts_(host_table.bands.size() * host_table.across + 1),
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

}  // namespace asterism::integrate
