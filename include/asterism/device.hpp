#pragma once

namespace asterism {

enum class DeviceKind { cpu, cuda };

/// The processor in whose memory an array lies.
struct Device {
  DeviceKind kind = DeviceKind::cpu;
  /// CUDA's number for a GPU.
  int number = 0;
};

}  // namespace asterism
