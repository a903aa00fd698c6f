#pragma once

#include "base/maths/elementary.hpp"

// The microscope's optics at each sample of an image's transform, for insertion and projection.
namespace asterism::ctf {

/// The way in which the CTF enters a sample, with F the image's transform and C the CTF.
enum class CtfUse : int {
  /// C F, with weight C^2.
  least_squares,
  /// F, with weight C^2.
  premultiplied,
  /// F / C with weight 1, or sign(C) F with weight |C| where |C| is small.
  divide,
};

/// The coefficients that turn an image's transform F into weighted samples: shift, aberrations, CTF
/// and weights. All optics are polynomials in the sample's indices (u, v). Angles are in turns.
/// With the CTF C, Formula::plain gives
///
///     value = weight · gain · C · exp(2 pi i phase) · F,   its weight = weight · C².
struct Filter {
  /// The CTF's phase: 1, uu, uv, vv, uuuu, uuuv, uuvv, uvvv, vvvv.
  float gamma[9];
  /// Added to the phase of F: u, v, uuu, uuv, uvv, vvv.
  float phase[6];
  /// The squared distance r2 from the origin, in voxels: uu, uv, vv.
  float metric[3];
  /// Samples with a larger r2 are left out.
  float cutoff;
  /// The CTF is sin(gamma) * scale * 2^(decay * r2).
  float scale;
  float decay;
  /// Formula::dosed adds dose_decay / (critical_scale * r2^-0.8325 + 2.81) to that exponent. The
  /// divisor is the critical exposure of Grant and Grigorieff (2015).
  float dose_decay;
  float critical_scale;
  /// Factors on the weight, on the weight along u = 0, on F, and on F(0, 0).
  float weight;
  float axis_weight;
  float gain;
  float origin_gain;
  /// Subtracted from every pixel before the image is padded.
  float background;

  CtfUse use;
  // Numbers and not switches, which would keep loops from vectorising.
  /// The sign that a negative CTF gets: 1 for phase-flipped images, else -1.
  float lowest_sign;
  /// 0 to keep only the CTF's sign and scale, else 1.
  float amplitude_share;
  /// The CTF's sine counts as 1 while |gamma| is below this.
  float intact_turns;
  /// Infinite unless dividing.
  float smallest_divisor;
  /// A phase plate adds plate_phase * (1 - 2^(plate_decay * r2)) to gamma.
  float plate_phase;
  float plate_decay;
  /// 1 or -1: which beam. 0 if F is that beam already.
  float beam;

  /// The two beams' distance over the particle's diameter is |this| / sqrt(r2): uu, uv, vv.
  /// Zero gives the plain weight C^2.
  float separation[3];
  /// 1 for RELION's weight of a beam, which doubles the map where the beams are apart. 0 for the
  /// beam's true response.
  float relion_share;
};

/// By arithmetic, because GCC does not vectorise a loop with two such conditions.
ASTERISM_SHARED float by_use(const Filter& filter, CtfUse use, float with_it, float otherwise) {
  const auto share = static_cast<float>(static_cast<int>(filter.use == use));
  return share * with_it + (1 - share) * otherwise;
}

ASTERISM_SHARED float quadratic_form(const float* c, float u, float v) {
  return c[0] * u * u + v * (c[1] * u + c[2] * v);
}

/// Horner's rule in v, which varies along a row; the terms in u are hoisted out of the loop.
ASTERISM_SHARED float ctf_phase(const Filter& filter, float u, float v) {
  const float* c = filter.gamma;
  const float uu = u * u;
  return (c[0] + uu * (c[1] + uu * c[4])) +
         v * (u * (c[2] + uu * c[5]) + v * ((c[3] + uu * c[6]) + v * (u * c[7] + v * c[8])));
}

ASTERISM_SHARED float added_phase(const Filter& filter, float u, float v) {
  const float* c = filter.phase;
  return u * (c[0] + u * u * c[2]) + v * ((c[1] + u * u * c[3]) + v * (u * c[4] + v * c[5]));
}

/// The share of two unit discs that overlaps when their centres are 2 t apart, for t in [0, 1].
ASTERISM_SHARED float disc_overlap(float t) {
  // Abramowitz and Stegun 4.4.46, for the arc cosine.
  const float series =
      1.5707963050F +
      t * (-0.2145988016F +
           t * (0.0889789874F +
                t * (-0.0501743046F +
                     t * (0.0308918810F +
                          t * (-0.0170881256F + t * (0.0066700901F - t * 0.0012624911F))))));
  return 0.636619772F * sqrtf(1 - t) * (series - t * sqrtf(1 + t));
}

/// The factor on F, the turn of its phase, and its weight.
struct Correction {
  float factor;
  float turns;
  float weight;
};

/// The form of the CTF correction. `plain` is least squares with the CTF as it is, and `dosed`
/// is `special` with the damage by dose. A template argument, so that loops vectorise.
enum class Formula { plain, special, dosed, ewald };

ASTERISM_SHARED float damage_exponent(const Filter& filter, float r2) {
  const float falloff = power_of_two(-0.8325F * binary_logarithm(greater(r2, 1e-12F)));
  return filter.dose_decay / (filter.critical_scale * falloff + 2.81F);
}

template <Formula formula>
ASTERISM_SHARED Correction ctf_correction(const Filter& filter, float u, float v, float r2) {
  float exponent = filter.decay * r2;
  if constexpr (formula == Formula::dosed) exponent += damage_exponent(filter, r2);
  const float envelope = filter.scale * power_of_two(exponent);
  if constexpr (formula == Formula::plain) {
    const float ctf = envelope * sine_of_turns(ctf_phase(filter, u, v));
    return {ctf, 0, ctf * ctf};
  } else {
    const float gamma =
        ctf_phase(filter, u, v) + filter.plate_phase * (1 - power_of_two(filter.plate_decay * r2));
    const float sine = sine_of_turns(gamma);
    const float whole = envelope * (fabsf(gamma) < filter.intact_turns ? 1.0F : sine);
    const float size =
        filter.amplitude_share * fabsf(whole) + (1 - filter.amplitude_share) * fabsf(filter.scale);
    const float ctf = (whole < 0 ? filter.lowest_sign : 1.0F) * size;
    if constexpr (formula != Formula::ewald) {
      const bool inverts = size >= filter.smallest_divisor;
      const float divided = inverts ? 1 / ctf : ctf;
      const float divided_weight = inverts ? 1 : size;
      return {by_use(filter, CtfUse::premultiplied, 1, divided), 0,
              by_use(filter, CtfUse::divide, divided_weight, size * size)};
    } else {
      const float apart =
          fabsf(quadratic_form(filter.separation, u, v)) / sqrtf(greater(r2, 1e-12F));
      const float overlap = disc_overlap(lesser(apart, 1.0F));
      const float amplitude = 0.5F + overlap * (size - 0.5F);
      const float response = fabsf(envelope) * (0.5F + overlap * (sine * sine - 0.5F));
      return {1, filter.beam * (0.25F - gamma),
              filter.relion_share * amplitude * amplitude + (1 - filter.relion_share) * response};
    }
  }
}

template <Formula formula>
ASTERISM_SHARED Correction correction_at(const Filter& filter, float u, float v) {
  const float r2 = quadratic_form(filter.metric, u, v);
  const Correction correction = ctf_correction<formula>(filter, u, v, r2);
  const float turns = added_phase(filter, u, v) + correction.turns;
  const float row_weight = u == 0 ? filter.weight * filter.axis_weight : filter.weight;
  const float weight = r2 <= filter.cutoff ? row_weight : 0.0F;
  const float factor = weight * correction.factor * (r2 == 0 ? filter.origin_gain : filter.gain);
  return {factor, turns, weight * correction.weight};
}

}  // namespace asterism::ctf
