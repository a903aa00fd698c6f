#pragma once

#include <string>
#include <vector>

// The two programs as functions, which take the words after the program's name and return its exit
// status. The tests call them too.

namespace asterism::apps {

using Arguments = std::vector<std::string>;

int run_asterism(const Arguments& arguments);
int run_reconstruct_fourier(const Arguments& arguments);

}  // namespace asterism::apps
