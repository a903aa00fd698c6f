#include "operations/solve/executor.hpp"

#include "base/checks.hpp"
#include "base/log.hpp"
#include "base/maths/quantile.hpp"
#include "base/numbers_text.hpp"
#include "codelets/projector/tasks.hpp"

namespace asterism::solve {
namespace {

constexpr int reads_in_flight = 3;

scan::SliceGrid grid_of(const projector::ScanVectors& vectors) {
  const auto& [x, y, z] = vectors.slices;
  return {{x.from, y.from}, {x.step, y.step}, vectors.field_of_view / 2};
}

Progress iterations_left(const runtime::Run& run, const Problem& problem) {
  const std::uint64_t done = SavedState::iterations_in(run, problem);
  if (done > 0) {
    log(run.options(), LogLevel::info, "resuming from {}, which has {} of {} iterations",
        run.checkpoint()->file.path().string(), done, problem.iterations);
  }
  return {0, static_cast<std::uint64_t>(problem.iterations) - done, "iterations"};
}

/// The deviation of a view's noise, from the median of its second differences along the rows.
double noise_of(const solvers::ArrayPiece& block) {
  const auto rows = static_cast<std::size_t>(block.sides[2]);
  const std::span<const float> view =
      block.values->fetch().first(static_cast<std::size_t>(block.sides[1]) * rows);
  std::vector<float> differences;
  double squares = 0;
  for (std::size_t i = rows; i + rows < view.size(); ++i) {
    differences.push_back(std::abs(view[i - rows] - 2 * view[i] + view[i + rows]));
    squares += view[i] * view[i];
  }
  if (differences.empty()) return 0;
  constexpr double median_per_deviation = 0.6745 * 2.4495;
  // Voxels can fit even exact line integrals only this well.
  constexpr double least_share = 0.002;
  return std::max(quantile(differences, 0.5) / median_per_deviation,
                  least_share * std::sqrt(squares / static_cast<double>(differences.size())));
}

}  // namespace

Executor::Executor(runtime::Run& run, const Problem& problem, std::vector<ViewShare> shares)
    : ExecutorBase(run, problem, projector::codelet_of<projector::AdjointTask>(problem.tables.kind),
                   reads_in_flight, iterations_left(run, problem)),
      shares_(std::move(shares)),
      sink_(run, problem.name, problem.header, problem.options.format, grid_of(problem.vectors),
            problem.options.into, problem.options.scan.input) {
  sink_.open();
}

void Executor::read_views(const solvers::SlabArray& b) {
  scan::Preprocessor& preprocessor =
      preprocessor_.emplace(job_, problem_.scan, own_.blocks, reads_in_flight, 0);
  lines_ = {0, reads_in_flight, preprocessor.line_capacity()};
  const runtime::ConsumerHint consumer{&main_codelet, 0};
  for (const scan::Block& block : own_.blocks) {
    const runtime::Ref<float> values = lines_[limiter_.next(0)];
    preprocessor.queue(block, problem_.scan);
    transfers_.value().scatter_lines(values, preprocessor.submit_next(values, consumer),
                                     block.views, block.rows.first - problem_.domain.rows.first, b);
  }
  limiter_.drain();
  preprocessor.report(run_);
  preprocessor_.reset();
  lines_ = {};
  run_.log_stage("read the views");
}

std::unique_ptr<solvers::Solver> Executor::make_solver(const solvers::Equations& equations) {
  const SolveOptions& o = problem_.options;
  if (o.algorithm == Algorithm::cgls) return make_cgls(equations);
  if (o.algorithm != Algorithm::total_variation)
    return make_sirt(equations, o.relaxation.value_or(1));
  const double noise = run_.ranks().from_root([&] { return noise_of(equations.b.pieces[0]); });
  log(run_.options(), LogLevel::info, "the line integrals have a noise of {:.3g}", noise);
  return make_total_variation(equations,
                              [factor = o.tv_weight.value_or(1) * noise](double mean_sum) {
                                return factor * std::sqrt(mean_sum);
                              });
}

bool Executor::heed_checkpoint(const SavedState& saved) {
  runtime::Checkpoint& checkpoint = *run_.checkpoint();
  const auto [stops, saves] = run_.ranks().from_root([&] {
    Cancellation::check();
    return std::array{checkpoint.must_stop() ? 1 : 0, checkpoint.saves_asked()};
  });
  stops_ = stops != 0;
  if (stops_ || std::exchange(saves_, saves) < saves) {
    job_.wait();
    saved.store(residuals_);
    checkpoint.restart_interval();
  }
  return !stops_;
}

void Executor::end_round(const runtime::WorkQueue& queue) {
  const SolveOptions& o = problem_.options;
  const double length = problem_.vectors.value_length;
  sum_.emplace(run_.ranks(), job_, queue);
  projector::RayOperator& a =
      a_.emplace(job_, problem_.tables, own_.cuts, shares_.size() > 1 ? &*sum_ : nullptr);
  a.stay_on_gpus_with(problem_.bytes_with(own_.views.count));
  projector::ImageTransfers& transfers = transfers_.emplace(job_, problem_.tables, a, false);
  const solvers::Equations& equations = equations_.emplace(
      solvers::Equations{a,
                         algebra_,
                         a.make_data(),
                         a.make_volume(),
                         {o.minimum ? static_cast<float>(*o.minimum * length) : -HUGE_VALF,
                          o.maximum ? static_cast<float>(*o.maximum * length) : HUGE_VALF}});
  read_views(equations.b);
  const solvers::StoppingRule rule{problem_.iterations, o.tolerance, algebra_.norm(equations.b)};
  refuse_if(!std::isfinite(rule.data_norm),
            "the line integrals overflow single precision; look for extreme pixels");
  solver_ = make_solver(equations);

  std::optional<SavedState> saved;
  if (run_.checkpoint() != nullptr) {
    std::vector<solvers::SlabArray> arrays = solver_->state();
    arrays.insert(arrays.begin(), equations.x);
    saved.emplace(run_, problem_, a.cuts, std::move(arrays));
  }
  bool has_state = false;
  if (saved && SavedState::iterations_in(run_, problem_) > 0) {
    has_state = saved->load(residuals_);
  } else if (problem_.start.size() > 0) {
    transfers.load_volume(problem_.start, problem_.domain.wanted, length, equations.x);
  } else {
    algebra_.fill(equations.x, 0);
  }
  solver_->begin(has_state);
  run_solver(*solver_, rule, residuals_, [&] {
    log(run_.options(), LogLevel::detail, "{:7.3f} s: iteration {} leaves a residual of {:.6g}",
        run_.seconds(), residuals_.size(), residuals_.back());
    limiter_.add_progress(has_first_view() ? 1 : 0);
    return !saved || heed_checkpoint(*saved);
  });
  if (stops_ || !has_first_view()) return;
  warn_of_residual(rule);
  limiter_.add_progress(static_cast<std::size_t>(problem_.iterations) - residuals_.size());
  solver_.reset();
  transfers.store_volume(
      equations.x, problem_.domain.wanted, 1 / length,
      [&](runtime::Ref<float> voxels, const Span& slices) { sink_.submit(job_, voxels, slices); });
}

void Executor::warn_of_residual(const solvers::StoppingRule& rule) const {
  const double share = residuals_.back() / rule.data_norm;
  if (!rule.tolerance || rule.is_within_tolerance(residuals_)) return;
  log(run_.options(), LogLevel::warning,
      "after {} the residual is {:.3g} of the data's norm, which is above `tolerance` "
      "{}",
      counted(residuals_.size(), "iteration"), share, *rule.tolerance);
}

void Executor::check_complete() const {
  if (stops_) run_.checkpoint()->stop();
}

SolveResult Executor::summarise() {
  const projector::ScanPlacement& o = problem_.placement;
  const io::StackHeader& header = problem_.header;
  return {header.width,       header.height, header.depth(), o.centre_x.value(),
          o.centre_y.value(), o.roll_angle,  residuals_,     {}};
}

}  // namespace asterism::solve
