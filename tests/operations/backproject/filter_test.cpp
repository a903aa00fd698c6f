#include <gmock/gmock.h>

#include <algorithm>

#include "codelets/backproject/filtered.hpp"
#include "runtime/tasks/team.hpp"

namespace {

TEST(FilteredViews, FillTheirLayoutAndNothingBeyond) {
  using namespace asterism::backproject;
  constexpr int views = 2, width = 6;
  constexpr std::size_t margin = 64;
  constexpr float untouched = -7;
  for (int rows = 1; rows <= 35; ++rows) {
    for (const auto& [is_grouped, border] : {std::pair(true, 0), {false, 0}, {false, 3}}) {
      SCOPED_TRACE(testing::Message() << rows << " rows, " << is_grouped << ", " << border);
      const FilteredLayout layout{views, width, rows, is_grouped, border};
      std::vector<float> ones(static_cast<std::size_t>(views * rows * width), 1);
      std::vector<float> memory(layout.size() + 2 * margin, untouched);
      asterism::runtime::Team::Shared shared;
      filter_rows({.lines = {ones.data(), views, rows, width, 0, rows},
                   .view_weights = ones.data(),
                   .column_weights = ones.data(),
                   .extended_width = width,
                   .line_step = 1,
                   .layout = layout,
                   .filtered = memory.data() + margin},
                  {0, 1, shared});
      EXPECT_THAT(std::vector(memory.begin(), memory.begin() + margin), testing::Each(untouched));
      EXPECT_THAT(std::vector(memory.end() - margin, memory.end()), testing::Each(untouched));
      EXPECT_EQ(std::ranges::count(memory, untouched), 2 * margin);
      EXPECT_EQ(std::ranges::count(memory, 1), std::ssize(ones));
    }
  }
}

}  // namespace
