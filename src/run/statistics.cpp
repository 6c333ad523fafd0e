#include "run/statistics.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>
#include <vector>

namespace lbm {
namespace {

constexpr std::size_t kBatches = 10;
constexpr double kStudentT = 2.262;  // two-sided 95%, 9 degrees of freedom

constexpr std::size_t kFewestSamples = 16;
constexpr double kFewestPeriods = 3;
constexpr std::size_t kPadding = 4;
/// How far a peak must rise above the mean of the spectrum's power, per logarithm of its length. The highest of n bins
/// of white noise reaches about ln n.
constexpr double kProminence = 2;

double mean_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double mean_square_about(double centre, std::span<const double> values) {
  double sum = 0;
  for (const double value : values) sum += (value - centre) * (value - centre);
  return sum / static_cast<double>(values.size());
}

/// The means of long batches are nearly independent even where the values are not.
double confidence_by_batch_means(std::span<const double> values) {
  std::vector<double> means;
  for (std::size_t batch = 0; batch < kBatches; ++batch) {
    const std::size_t begin = values.size() * batch / kBatches;
    means.push_back(mean_of(values.subspan(begin, values.size() * (batch + 1) / kBatches - begin)));
  }
  return kStudentT * std::sqrt(mean_square_about(mean_of(means), means) / (kBatches - 1));
}

/// As many values, evenly spaced in time: a resumed run may have changed output.every.
std::vector<double> resampled(std::span<const double> times, std::span<const double> values) {
  std::vector<double> even(values.size());
  std::size_t after = 1;
  for (std::size_t i = 0; i < even.size(); ++i) {
    const double time =
        std::lerp(times.front(), times.back(), static_cast<double>(i) / static_cast<double>(even.size() - 1));
    while (after + 1 < times.size() && times[after] < time) ++after;
    even[i] =
        std::lerp(values[after - 1], values[after], (time - times[after - 1]) / (times[after] - times[after - 1]));
  }
  return even;
}

/// Radix-2 Cooley-Tukey, in place.
void fourier_transform(std::vector<std::complex<double>>& data) {
  const std::size_t size = data.size();
  for (std::size_t i = 1, reversed = 0; i < size; ++i) {
    std::size_t bit = size / 2;
    for (; (reversed & bit) != 0; bit /= 2) reversed ^= bit;
    reversed ^= bit;
    if (i < reversed) std::swap(data[i], data[reversed]);
  }
  for (std::size_t half = 1; half < size; half *= 2) {
    for (std::size_t k = 0; k < half; ++k) {
      const auto twiddle = std::polar(1.0, -std::numbers::pi * static_cast<double>(k) / static_cast<double>(half));
      for (std::size_t i = k; i < size; i += 2 * half) {
        const std::complex<double> odd = twiddle * data[i + half];
        data[i + half] = data[i] - odd;
        data[i] += odd;
      }
    }
  }
}

/// Under a Hann window, zero-padded, up to the Nyquist frequency.
std::vector<double> power_spectrum(const std::vector<double>& values) {
  const double mean = mean_of(values);
  std::vector<std::complex<double>> data(std::bit_ceil(values.size()) * kPadding);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double sine = std::sin(std::numbers::pi * static_cast<double>(i) / static_cast<double>(values.size() - 1));
    data[i] = (values[i] - mean) * sine * sine;
  }
  fourier_transform(data);
  std::vector<double> power(data.size() / 2);
  for (std::size_t i = 0; i < power.size(); ++i) power[i] = std::norm(data[i]);
  return power;
}

}  // namespace

SeriesStatistics statistics_of(std::span<const double> values) {
  SeriesStatistics result;
  result.mean = mean_of(values);
  result.rms = std::sqrt(mean_square_about(result.mean, values));
  if (values.size() >= kBatches) result.confidence = confidence_by_batch_means(values);
  return result;
}

std::optional<double> dominant_frequency(std::span<const double> times, std::span<const double> values) {
  if (values.size() < kFewestSamples) return std::nullopt;
  const std::vector<double> power = power_spectrum(resampled(times, values));
  const auto peak = std::max_element(power.begin(), power.end());
  if (peak == power.begin() || peak + 1 == power.end()) return std::nullopt;
  if (*peak <= kProminence * std::log(static_cast<double>(values.size())) * mean_of(power)) return std::nullopt;

  // The window's main lobe is nearly a Gaussian, whose logarithm is a parabola.
  const double left = std::log(peak[-1] / *peak);
  const double right = std::log(peak[1] / *peak);
  const double bin = static_cast<double>(peak - power.begin()) + (left - right) / (2 * (left + right));
  const double periods = bin * static_cast<double>(values.size() - 1) / static_cast<double>(2 * power.size());
  if (!(periods >= kFewestPeriods)) return std::nullopt;
  return periods / (times.back() - times.front());
}

}  // namespace lbm
