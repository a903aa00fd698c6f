#include "pipeline/shared_folder.hpp"

namespace asterism::pipeline {

bool do_all_ranks_see_folder_of(runtime::Ranks& ranks, const std::filesystem::path& file) {
  std::optional<OutputFile> probe;
  if (ranks.is_root()) probe.emplace(file);
  const std::string name = ranks.broadcast(probe ? probe->partial_path().filename().string() : "");
  std::error_code unseen;
  const std::vector<double> seeing =
      ranks.sum({exists(follow_links(file).parent_path() / name, unseen) ? 1.0 : 0.0});
  return ranks.from_root([&] { return seeing.front() == ranks.count() ? 1 : 0; }) == 1;
}

void collect_series(runtime::Run& run, io::StackWriter& writer) {
  runtime::Ranks& ranks = run.ranks();
  for (const std::string& list : ranks.gather(ranks.is_root() ? "" : writer.hand_over()))
    writer.take_over(list);
  // The run removes them unless rank 0 puts them in place.
  if (!ranks.is_root()) run.adopt(writer.finish());
}

}  // namespace asterism::pipeline
