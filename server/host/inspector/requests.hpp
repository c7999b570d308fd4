#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>

#include "server/cli/json.hpp"
#include "server/host/transport/http.hpp"

// What all of the admin port's JSON routes share.
namespace tickflock::admin {

using cli::Json;
using host::HttpRequest;
using host::HttpResponse;

inline constexpr std::uint64_t default_page_size = 100, max_page_size = 1000;

/// It becomes the response, with its message as the `error`.
class BadRequest : public std::runtime_error {
 public:
  explicit BadRequest(const std::string& message, unsigned own_status = 400)
      : std::runtime_error(message), status(own_status) {}

  unsigned status;
};

/// From the query. Empty if it is not given.
std::string parameter(const HttpRequest& request, std::string_view name);
// These give nothing if it is not given, and throw BadRequest if it is not within the range.
std::optional<std::uint64_t> whole_number(const HttpRequest& request, std::string_view name, std::uint64_t min,
                                          std::uint64_t max);
std::optional<double> real_number(const HttpRequest& request, std::string_view name, double min, double max);

HttpResponse json_response(const Json& body, unsigned status = 200);
HttpResponse json_error(unsigned status, const std::string& message);

/// To three decimals, which keeps the text short.
double rounded(double value);
/// As text, since JavaScript would round such a number.
std::string id_text(std::uint64_t id);

}  // namespace tickflock::admin
