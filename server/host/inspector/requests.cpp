#include "server/host/inspector/requests.hpp"

#include <fmt/core.h>

#include <cmath>

#include "server/os/text_file.hpp"

namespace tickflock::admin {
namespace {

template <class Number>
std::optional<Number> number_in_range(const HttpRequest& request, std::string_view name, Number min, Number max,
                                      std::string_view noun) {
  const auto given = request.query.find(name);
  if (given == request.query.end()) return std::nullopt;
  const std::optional<Number> value = os::parse_number<Number>(given->second);
  if (!value || *value < min || *value > max)
    throw BadRequest(fmt::format("{} must be a {} from {} to {}", name, noun, min, max));
  return value;
}

}  // namespace

std::string parameter(const HttpRequest& request, std::string_view name) {
  const auto given = request.query.find(name);
  return given == request.query.end() ? "" : given->second;
}

std::optional<std::uint64_t> whole_number(const HttpRequest& request, std::string_view name, std::uint64_t min,
                                          std::uint64_t max) {
  return number_in_range(request, name, min, max, "whole number");
}

std::optional<double> real_number(const HttpRequest& request, std::string_view name, double min, double max) {
  return number_in_range(request, name, min, max, "number");
}

HttpResponse json_response(const Json& body, unsigned status) {
  return {status, cli::to_text(body) + "\n", "application/json"};
}

HttpResponse json_error(unsigned status, const std::string& message) {
  return json_response({{"error", message}}, status);
}

double rounded(double value) { return std::round(value * 1000) / 1000; }

std::string id_text(std::uint64_t id) { return fmt::format("{:016x}", id); }

}  // namespace tickflock::admin
