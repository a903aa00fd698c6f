#pragma once

#include "io/stacks/stack_writer.hpp"
#include "runtime/run/run.hpp"

// A series of files that the ranks write themselves, and that rank 0 puts in place. All ranks make
// these calls together.
namespace asterism::pipeline {

/// The same name may lead to a disk of each node's own.
bool do_all_ranks_see_folder_of(runtime::Ranks& ranks, const std::filesystem::path& file);

/// Gives the writer of rank 0 the files of all others, once their tasks have ended.
void collect_series(runtime::Run& run, io::StackWriter& writer);

}  // namespace asterism::pipeline
