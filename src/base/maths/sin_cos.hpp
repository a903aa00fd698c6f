#pragma once

namespace asterism {

/// An angle, as its cosine and sine.
struct SinCos {
  double cosine;
  double sine;
};

}  // namespace asterism
