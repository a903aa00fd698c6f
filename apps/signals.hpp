#pragma once

namespace asterism::apps {

/// Whether Ctrl-C, SIGTERM or SIGHUP has come. The first call starts to catch them, so a command
/// that never asks is ended by them as usual. A second signal always ends the process.
bool is_interrupted();

/// Ends the process by the signal that came, so that shells and batch systems see it.
void end_by_signal();

}  // namespace asterism::apps
