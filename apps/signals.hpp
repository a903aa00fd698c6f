#pragma once

#include <functional>

namespace asterism::apps {

/// What a program does first, before any thread or file exists.
void prepare_process();

/// Whether Ctrl-C, SIGTERM, SIGHUP, SIGPIPE, SIGXCPU or SIGUSR2 has come. The first call starts to
/// catch them, so a command that never asks is ended by them as usual. A second Ctrl-C always ends
/// the process.
bool is_interrupted();

/// Catches SIGUSR1. The result says whether one has come since it was last asked.
std::function<bool()> start_hearing_save_requests();

/// Ends the process by the signal that came, so that shells and batch systems see it.
void end_by_signal();

}  // namespace asterism::apps
