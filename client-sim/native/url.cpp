#include "client-sim/native/url.hpp"

#include <openssl/err.h>
#include <openssl/http.h>

#include <stdexcept>

#include "protocol/base/text.hpp"
#include "server/os/text_file.hpp"

namespace tickflock::client {
namespace {

/// A text that OpenSSL allocates.
struct Part {
  Part() = default;
  Part(const Part&) = delete;
  Part& operator=(const Part&) = delete;
  ~Part() { OPENSSL_free(text); }

  char* text = nullptr;
};

}  // namespace

Address parse_url(const std::string& text) {
  const auto wrong = [&](std::string_view why) {
    return std::invalid_argument(protocol::printable(text) + ": " + std::string(why));
  };
  // OpenSSL 3.0 would take a : or @ in the query for the host's, so it is not shown the query.
  const std::string front = text.substr(0, text.find_first_of("?#"));
  const std::string query = text.substr(0, text.find('#')).erase(0, front.size() + 1);
  Part scheme;
  Part user;
  Part host;
  Part path;
  int port = 0;
  const bool parsed = OSSL_parse_url(front.c_str(), &scheme.text, &user.text, &host.text, nullptr, &port, &path.text,
                                     nullptr, nullptr) == 1;
  ERR_clear_error();
  const bool port_is_zero = parsed && port == 0 && front.find(std::string(host.text) + ":0") != std::string::npos;
  if (!parsed || port_is_zero)
    throw wrong("write SCHEME://HOST[:PORT][/ROOM], with a port from 1 to 65535 and an IPv6 address in brackets");
  if (*user.text != '\0') throw wrong("an address has no user name; join with a token");

  Address address;
  const std::string problem =
      address.read({os::lower_case(scheme.text), host.text, static_cast<std::uint16_t>(port), path.text, query});
  if (!problem.empty()) throw wrong(problem);
  if (!address.room.empty() && !protocol::is_room_name(address.room)) throw wrong(protocol::room_name_rule);
  return address;
}

}  // namespace tickflock::client
