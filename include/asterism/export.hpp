#pragma once

/// Marks what the shared library exports.
#define ASTERISM_API __attribute__((visibility("default")))
