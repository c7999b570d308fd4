#pragma once

#include <cstdint>
#include <string>
#include <tickflock/jobs.hpp>
#include <type_traits>
#include <vector>

namespace tickflock {

struct HttpCall {
  /// With http:// or https://.
  std::string url;
  /// GET and DELETE put the request's fields in the query. The others send them as a JSON object.
  std::string method = "POST";
  TextMap headers = {};
  /// PEM certificates to trust in place of the system's authorities.
  std::string ca_file = {};
};

namespace detail {

/// `result` is null if the answer's body does not matter.
std::vector<std::uint8_t> call_http(const HttpCall& call, const Type& type, Bytes request, const Type* result,
                                    const JobContext& job);

}  // namespace detail

/// For a job's function. It sends the request, and reads a JSON answer into a table marked (job_result). It keeps to
/// the job's deadline, and sends the job's key as the header Idempotency-Key. It throws std::runtime_error, which names
/// the cause, unless the status is from 200 to 299 and the answer fits the table.
template <class Result = void, class Request>
Result call_http(const HttpCall& call, const Request& request, const JobContext& job) {
  const Type& type = detail::type_of<Request>();
  const std::vector<std::uint8_t> table = detail::write_table(type, detail::values_of(request));
  if constexpr (std::is_void_v<Result>) {
    detail::call_http(call, type, table, nullptr, job);
  } else {
    return detail::read_record<Result>(detail::call_http(call, type, table, &detail::type_of<Result>(), job));
  }
}

}  // namespace tickflock
