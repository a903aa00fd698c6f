#pragma once

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <map>

#include "support/call.hpp"
#include "support/inputs/files.hpp"
#include "support/process.hpp"

namespace support {

/// Tests that run once on each kind of device, in a scratch folder.
class OnEachDevice : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "Gpu") {
      REQUIRE_GPU();
    }
  }

  static std::string run_there(const std::string& line) {
    return run_ok(fmt::format("ASTERISM_DEVICE={} {}", GetParam() == "Gpu" ? "cuda" : "cpu", line));
  }

 private:
  Scratch scratch_;
};

/// Also links the tomography reference data as data/.
class AgainstPeers : public OnEachDevice {
 protected:
  void SetUp() override {
    REQUIRE_REFERENCE_DATA();
    fs::create_directory_symlink(reference_data("tomography"), "data");
    OnEachDevice::SetUp();
  }
};

/// Tests that run once on each kind of device, through the fixture's `variables`.
template <class Fixture>
class FixtureOnEachDevice : public Fixture, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    this->variables = GetParam() == "Gpu" ? "ASTERISM_DEVICE=cuda" : "ASTERISM_DEVICE=cpu";
    if (GetParam() == "Gpu") {
      REQUIRE_GPU();
    }
  }
};

/// Tests that run once with each implementation of the kernels, in this process, through the
/// fixture's `variables` and `start`.
template <class Fixture>
class OnEachImplementation : public Fixture, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    const std::map<std::string, std::string> settings = {
        {"Dynamic", "ASTERISM_DEVICE=cpu ASTERISM_CPU_VARIANT=dynamic "},
        {"Lookup", "ASTERISM_DEVICE=cpu ASTERISM_CPU_VARIANT=lookup "},
        {"Gpu", "ASTERISM_DEVICE=cuda "}};
    this->variables = settings.at(GetParam());
    this->start = call_ok;
    if (GetParam() == "Gpu") {
      REQUIRE_GPU();
    }
  }
};

}  // namespace support

#define ON_EACH_DEVICE(Suite)                                        \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::Values("Cpu", "Gpu"), \
                           [](const auto& each) { return each.param; })

#define ON_EACH_IMPLEMENTATION(Suite)                                              \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::Values("Dynamic", "Lookup", "Gpu"), \
                           [](const auto& each) { return each.param; })
