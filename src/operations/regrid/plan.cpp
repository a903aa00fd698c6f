#include "operations/regrid/plan.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/fail.hpp"
#include "pipeline/memory_budget.hpp"

namespace asterism::regrid {
namespace {

constexpr double result_bytes = sizeof(float) + sizeof(std::uint32_t);

std::vector<LayerPass> cut_volume(const SampleGeometry& geometry, int height, int slab_layers,
                                  int slabs_per_pass) {
  std::vector<LayerPass> passes;
  for (int first = 0; first < height; first += slab_layers) {
    if (first % (slab_layers * slabs_per_pass) == 0) passes.emplace_back();
    LayerPass& pass = passes.back();
    const int layers = std::min(slab_layers, height - first);
    pass.slabs.push_back({first, layers, geometry.rows_for(first, layers)});
    const int start = pass.slabs.front().first_layer;
    pass.rows = geometry.rows_for(start, first + layers - start);
  }
  return passes;
}

// The dynamic variant works a pixel's points out once for a whole batch, so a table only pays where
// a batch has few turns.
bool wants_table(runtime::Engine& engine, const Problem& problem, int depth) {
  if (!problem.geometry->codelet->has_variants) return false;
  const std::optional<runtime::Variant> forced = engine.environment().overrides.variant;
  if (forced) return forced == runtime::Variant::lookup;
  constexpr int few_turns = 128;
  return engine.machine().gpus.empty() && problem.source.count > 2 * depth &&
         depth * problem.options.angle_oversampling < few_turns;
}

}  // namespace

Plan make_plan(runtime::Run& run, const Problem& problem) {
  runtime::Engine& engine = run.engine();
  const runtime::Resources& resources = run.resources();
  const runtime::Machine& machine = resources.machine;
  const frames::Source& source = problem.source;
  const auto [width, height, sections] = problem.box.size;
  const double layer = sum_bytes(problem.is_normalised) * width * sections;
  const pipeline::MemoryBudget budget(resources);
  const double memory = std::min(budget.host, budget.gpu);
  const bool has_gpu = !machine.gpus.empty();

  // Every pass reads the frames again, but only a finished pass can be written.
  constexpr double small_pass = 0x1p30;
  const double pass_bytes = std::min(memory / 4, std::max(small_pass, layer * height / 4));
  const int most_layers = static_cast<int>(std::clamp<double>(pass_bytes / layer, 1, height));
  const int pass_layers = divide_up(height, divide_up(height, most_layers));
  constexpr double largest_slab = 0x1p31;
  const int slabs = std::min(
      pass_layers, std::max(static_cast<int>(std::ceil(pass_layers * layer / largest_slab)),
                            std::max(1, 2 * static_cast<int>(machine.gpus.size()))));
  const int slab_layers = divide_up(pass_layers, slabs);

  const bool holds_all = problem.stream.has_value();
  Plan plan{.passes = cut_volume(*problem.geometry, height, slab_layers,
                                 holds_all ? divide_up(height, slab_layers) : slabs),
            .pieces_in_flight = has_gpu ? 4U : 2U};
  const bool has_room_for_two = 2 * slabs * slab_layers * layer < 0.75 * memory;
  plan.slabs_in_flight = static_cast<std::size_t>(has_gpu && has_room_for_two ? 2 * slabs : slabs);
  if (holds_all) plan.slabs_in_flight = plan.passes.front().slabs.size();
  const double section = result_bytes * width * slab_layers;
  plan.sections_per_piece =
      static_cast<int>(std::clamp<double>(std::min(0x1p26, memory / 64) / section, 1, sections));

  int most_rows = 1;
  for (const LayerPass& pass : plan.passes) most_rows = std::max(most_rows, pass.rows.count);
  const auto frame = static_cast<double>(frames::FrameLoader::pitch_of(source, most_rows));
  const double batch_bytes = std::min(source.frames->about.packing ? 0x1p28 : 0x1p26, memory / 32);
  const int share = divide_up(source.count, resources.ranks > 1 ? 4 * resources.ranks : 1);
  const int depth =
      static_cast<int>(std::clamp<double>(batch_bytes / frame, 1, std::min(share, 64)));
  plan.loading = {depth, has_gpu ? 4U : 2U, most_rows, plan.passes.size()};

  plan.bytes = static_cast<double>(plan.slabs_in_flight) * slab_layers * layer +
               static_cast<double>(plan.pieces_in_flight) * plan.sections_per_piece * section +
               frames::FrameLoader::bytes_for(source, plan.loading) + problem.geometry->bytes +
               2.0 * sizeof(DarkAndFlat) * static_cast<double>(problem.darks_and_flats.size());
  engine.require_memory(
      plan.bytes, fmt::format("regridding into {} voxels{}", fmt::join(problem.box.shape(), " x "),
                              holds_all ? " as a stream" : ", even in slabs,"));
  const double table = sizeof(SpherePoint) * std::pow(problem.options.pixel_oversampling, 2) *
                       source.frames->about.width * most_rows;
  plan.has_table = wants_table(engine, problem, depth);
  if (plan.has_table && engine.environment().overrides.variant) {
    engine.require_memory(plan.bytes + table, "regridding with a table of the samples");
  } else if (plan.bytes + table > static_cast<double>(engine.host().memory) / 2) {
    plan.has_table = false;
  }
  run.log_stage(fmt::format("{} passes with {} slabs of {} layers; batches of {} frames",
                            plan.passes.size(), plan.passes.front().slabs.size(), slab_layers,
                            depth));
  return plan;
}

}  // namespace asterism::regrid
