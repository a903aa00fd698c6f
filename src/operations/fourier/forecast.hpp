#pragma once

#include "asterism/fourier.hpp"
#include "runtime/models/forecast.hpp"

namespace asterism::fourier {

struct Problem;

runtime::Forecast forecast_for(const Problem& problem);

/// The least that the metadata can hold, judged by its size alone.
runtime::Forecast least_forecast(const FourierOptions& options);

}  // namespace asterism::fourier
