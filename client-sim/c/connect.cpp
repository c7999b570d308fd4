// The part of the C API that has sockets and a clock. The browser has its own, in web/core.
#include <cstring>
#include <tickflock/network.hpp>

#include "client-sim/c/handle.hpp"

using namespace tickflock;
using namespace tickflock::c;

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
    const EndpointOptions trust{.fingerprint = known.fingerprint != nullptr ? known.fingerprint : "",
                                .ca_file = known.ca_file != nullptr ? known.ca_file : "",
                                .system_authorities = known.system_authorities != 0,
                                .insecure = known.insecure != 0};
    const auto network = std::make_shared<Network>();
    return open([network] { network->poll(); }, network->endpoint(address, trust), known, client);
  });
}
