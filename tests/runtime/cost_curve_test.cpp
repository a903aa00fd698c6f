#include "runtime/models/cost_curve.hpp"

#include <gmock/gmock.h>

#include <random>

#include "runtime/models/model_file.hpp"
#include "runtime/tasks/consumer_hint.hpp"

namespace {

namespace rt = asterism::runtime;

rt::CostCurve two_points() {
  rt::CostCurve curve;
  curve.set({100, 2, 3});
  curve.set({1100, 12, 3});
  return curve;
}

TEST(CostCurve, PredictsSizesThatItHasNotSeen) {
  EXPECT_DOUBLE_EQ(two_points().predict(600), 7);
  EXPECT_DOUBLE_EQ(two_points().predict(11000), 120);
  EXPECT_DOUBLE_EQ(two_points().predict(25), 1);
}

TEST(CostCurve, SettlesUnderNoise) {
  std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): the same noise every time
  std::exponential_distribution<double> delay(1);
  rt::CostCurve curve;
  curve.set({1000, 5, 3});
  int changes = 0;
  for (int run = 0; run < 200; ++run) changes += curve.settle({1000, 1 + delay(random), 3}) ? 1 : 0;
  EXPECT_LE(changes, 5);
  EXPECT_NEAR(curve.predict(1000), 1, 0.25);
}

TEST(CostCurve, DoesNotBelieveOneVerySlowRunOfANewSize) {
  rt::CostCurve curve = two_points();
  curve.settle({11000, 1e6, 3});
  EXPECT_DOUBLE_EQ(curve.predict(11000), 240);
}

TEST(ConsumerHint, ChargesTheSlowerDeviceItsDelayOrTheTransfer) {
  rt::CostCurve fast;
  fast.set({600, 1, 3});
  const rt::Predictions both = {{{asterism::DeviceKind::cpu}, two_points()},
                                {{asterism::DeviceKind::cuda}, fast}};
  EXPECT_DOUBLE_EQ(rt::transfer_penalty(both, 600, 100).cpu, 6);
  EXPECT_DOUBLE_EQ(rt::transfer_penalty(both, 600, 2).cpu, 2);
  EXPECT_EQ(rt::transfer_penalty(both, 600, 2).cuda, 0);
  EXPECT_EQ(rt::transfer_penalty({{{asterism::DeviceKind::cuda}, fast}}, 600, 2).cpu, 0);
}

TEST(ConsumerHint, KeepsOnTheGpuWhatOnlyItCanConsumeAndWouldFetchMoreSlowly) {
  const auto with_gpu_seconds = [](double seconds) {
    rt::CostCurve gpu;
    gpu.set({600, seconds, 3});
    return rt::Predictions{{{asterism::DeviceKind::cpu}, two_points()},
                           {{asterism::DeviceKind::cuda}, gpu}};
  };
  const rt::Predictions maker = with_gpu_seconds(2);
  EXPECT_TRUE(rt::belongs_on_gpu(maker, 600, with_gpu_seconds(0.5), 600, 3));
  EXPECT_FALSE(rt::belongs_on_gpu(maker, 600, with_gpu_seconds(0.5), 600, 1));
  EXPECT_FALSE(rt::belongs_on_gpu(maker, 600, with_gpu_seconds(1), 600, 3));
  EXPECT_FALSE(
      rt::belongs_on_gpu(maker, 600, {{{asterism::DeviceKind::cpu}, two_points()}}, 600, 3));
}

TEST(ModelFile, ComesBackAsWrittenOrNotAtAll) {
  const std::string text =
      rt::format_model({{{1, 0}, two_points()}, {{8, 1}, two_points()}}, asterism::DeviceKind::cpu);
  const rt::CurvesByPlacement curves = rt::parse_model(text);
  EXPECT_EQ(curves.size(), 2);
  EXPECT_DOUBLE_EQ(curves.at({8, 1}).predict(600), 7);
  for (std::size_t size = 0; size < text.size() - 2; ++size) {
    EXPECT_TRUE(rt::parse_model(text.substr(0, size)).empty()) << size;
  }
}

}  // namespace
