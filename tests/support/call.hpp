#pragma once

#include <string>

namespace support {

/// Like run_ok(), but in this process, where a debugger or a sanitizer sees the kernels. The line
/// has only variables, one of our programs, and its arguments.
std::string call_ok(const std::string& line);

}  // namespace support
