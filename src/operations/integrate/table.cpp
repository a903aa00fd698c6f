#include "operations/integrate/table.hpp"

#include "codelets/integrate/tile_maker.hpp"

namespace asterism::integrate {

HostTable::HostTable(const runtime::Engine& engine, const Layout& layout, double most_bytes)
    : bands_(layout.tiling.bands()), starts_(1), across_(layout.tiling.across()) {
  // StarPU counts an array's elements in 32 bits.
  most_bytes = std::min(most_bytes, 0x1p32 * sizeof(BinWeight));
  std::atomic<std::size_t> bytes = 0;
  const auto fits = [&] { return static_cast<double>(bytes) < most_bytes; };
  engine.parallel_for(bands_.size(), [&](std::size_t number) {
    Band& band = bands_[number];
    band.terms.reserve(across_ * tile_pixels);
    band.shares.reserve(2 * across_ * tile_pixels);
    const auto maker = std::make_unique<TileMaker>(layout);
    for (std::size_t i = 0; i < across_ && fits(); ++i) {
      const TileWeights tile = maker->make(number * across_ + i);
      band.starts.push_back({band.runs.size(), band.shares.size()});
      band.terms.insert(band.terms.end(), tile.terms, tile.terms + tile_pixels);
      band.runs.insert(band.runs.end(), tile.runs, tile.runs + tile.run_count);
      band.shares.insert(band.shares.end(), tile.shares, tile.shares + maker->share_count());
      bytes += tile_pixels * sizeof(PixelTerms) + tile.run_count * sizeof(BinRun) +
               maker->share_count() * sizeof(BinWeight);
    }
  });
  is_whole_ = fits();
  if (!is_whole_) bands_.clear();
  for (const Band& band : bands_)
    starts_.push_back(
        {starts_.back().run + band.runs.size(), starts_.back().share + band.shares.size()});
}

TableData::TableData(runtime::Job& job, HostTable host_table)
    : starts_(host_table.bands_.size() * host_table.across_ + 1),
      terms_(host_table.bands_.size() * host_table.across_ * tile_pixels),
      runs_(host_table.starts_.back().run),
      shares_(host_table.starts_.back().share) {
  starts_.to_fill().back() = host_table.starts_.back();
  job.parallel_for(host_table.bands_.size(), [&](std::size_t number) {
    const HostTable::Band band = std::move(host_table.bands_[number]);
    const TileStart first = host_table.starts_[number];
    for (std::size_t tile = number * host_table.across_; const TileStart& start : band.starts)
      starts_.to_fill()[tile++] = {first.run + start.run, first.share + start.share};
    std::ranges::copy(band.terms, terms_.to_fill().data() + number * band.terms.size());
    std::ranges::copy(band.runs, runs_.to_fill().data() + first.run);
    std::ranges::copy(band.shares, shares_.to_fill().data() + first.share);
  });
}

}  // namespace asterism::integrate
