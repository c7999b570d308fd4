// The part of the C API that has sockets and a clock. The browser has its own, in web/core.
#include <cstring>
#include <tickflock/network.hpp>

#include "client-sim/c/handle.hpp"

using namespace tickflock;
using namespace tickflock::c;

namespace {

constexpr double max_simulated_seconds = 5;

/// What a session refers to, and so must outlive it.
struct Surroundings {
  Network network;
  std::optional<Schema> schema;
};

LinkConditions link_of(const tickflock_options& options) {
  const auto is_up_to = [](double value, double most) { return value >= 0 && value <= most; };
  if (!is_up_to(options.latency_seconds, max_simulated_seconds) ||
      !is_up_to(options.jitter_seconds, max_simulated_seconds))
    throw std::invalid_argument("a simulated latency or jitter must be from 0 to 5 seconds");
  if (!is_up_to(options.loss, 1)) throw std::invalid_argument("a simulated loss must be a share from 0 to 1");
  return {from_seconds(options.latency_seconds), from_seconds(options.jitter_seconds), options.loss};
}

std::optional<Schema> schema_of(const tickflock_options& options) {
  if (options.schema == nullptr) return std::nullopt;
  const std::vector<std::uint8_t> aligned(options.schema, options.schema + options.schema_size);
  std::string problem;
  std::optional<Schema> schema = detail::parse_schema(aligned, problem);
  if (!schema) throw std::invalid_argument("the options' schema cannot be read: " + problem);
  return schema;
}

}  // namespace

double tickflock_now() { return to_seconds(Clock::now().time_since_epoch()); }

tickflock_status tickflock_connect(const char* address, const tickflock_options* options, tickflock_client** client) {
  return guard({address, static_cast<const void*>(client)}, [&] {
    *client = nullptr;
    // A caller that was built for an earlier release has a shorter struct, and the rest keep their defaults.
    tickflock_options known{};
    if (options != nullptr) {
      if (options->size < sizeof options->size || options->size > sizeof known)
        return bad_argument(
            "set the options' size to sizeof(tickflock_options), from this library's header or an earlier one");
      std::memcpy(&known, options, options->size);
    }
    const EndpointOptions way{.fingerprint = known.fingerprint != nullptr ? known.fingerprint : "",
                              .ca_file = known.ca_file != nullptr ? known.ca_file : "",
                              .system_authorities = known.system_authorities != 0,
                              .insecure = known.insecure != 0,
                              .link = link_of(known)};
    const auto own = std::make_shared<Surroundings>();
    own->schema = schema_of(known);
    return open([own] { own->network.poll(); }, own->network.endpoint(address, way), known, client,
                own->schema ? &*own->schema : nullptr);
  });
}
