#include <openssl/x509v3.h>

#include <algorithm>
#include <boost/asio/executor_work_guard.hpp>
#include <cctype>
#include <stdexcept>

#include "client-sim/native/destination.hpp"
#include "protocol/base/text.hpp"
#include "server/os/text_file.hpp"

namespace tickflock {
namespace {

namespace asio = boost::asio;

/// Takes it as OpenSSL prints it too: in capitals, with colons.
std::string normal_fingerprint(const std::string& text) {
  std::string digits;
  for (const char letter : text.substr(text.starts_with("sha256:") ? 7 : 0)) {
    if (letter != ':') digits += static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  if (digits.size() != 64 || digits.find_first_not_of("0123456789abcdef") != std::string::npos) {
    throw std::invalid_argument("a fingerprint is 64 hexadecimal digits, as the server prints it");
  }
  return digits;
}

void trust_authorities(SSL_CTX& context, const std::string& path) {
  const std::string pem = os::read_text_file("cannot read certificates from", path, protocol::max_pem_bytes);
  if (!protocol::trust_authorities(context, pem))
    throw std::invalid_argument("cannot read certificates from " + protocol::printable(path) + ": it has none in PEM");
}

void trust_the_systems_authorities(SSL_CTX& context) {
#ifdef _WIN32
  // OpenSSL's default is a folder that was chosen when it was built, and not what Windows trusts.
  SSL_CTX_load_verify_store(&context, "org.openssl.winstore://");
#else
  SSL_CTX_set_default_verify_paths(&context);
#endif
}

protocol::SslContext make_context(const client::Address& url, const EndpointOptions& options) {
  if (url.scheme == client::Address::Scheme::ws) {
    if (!options.fingerprint.empty() || !options.ca_file.empty())
      throw std::invalid_argument("ws:// has no certificate to verify; use wss://");
    return nullptr;
  }
  protocol::SslContext context = protocol::make_ssl_context(url.scheme == client::Address::Scheme::udp);
  if (!options.ca_file.empty()) trust_authorities(*context, options.ca_file);
  if (options.system_authorities && options.ca_file.empty()) trust_the_systems_authorities(*context);
  return context;
}

}  // namespace

void client::Destination::note_ended(const asio::ip::address& tried, std::uint16_t port, bool opened) {
  const bool others_have_moved_on = tried != address() || port != url.ports.current();
  if (others_have_moved_on) return;
  if (opened) {
    url.ports.note_opened();
  } else if (url.ports.note_failed()) {
    host.try_next();
  }
}

void client::Destination::prepare(SSL* connection) const { protocol::expect_host(*connection, url.host); }

void client::Destination::judge(SSL* connection, Connection::Status& status) const {
  const X509* certificate = connection != nullptr ? SSL_get0_peer_certificate(connection) : nullptr;
  const auto verdict = certificate != nullptr ? SSL_get_verify_result(connection) : X509_V_ERR_UNSPECIFIED;
  const std::string seen = certificate != nullptr ? protocol::fingerprint(*certificate) : "none";
  if (!options.fingerprint.empty() && seen != options.fingerprint) {
    status.failure =
        Goodbye{Reason::untrusted, url.to_string() + " has the fingerprint " + seen + ", not the one given"};
  } else if (!options.ca_file.empty() && verdict != X509_V_OK) {
    status.failure =
        Goodbye{Reason::untrusted, url.to_string() + " is not verified: " + X509_verify_cert_error_string(verdict)};
  } else {
    status.open = true;
    status.trusted = options.insecure || !options.fingerprint.empty() || verdict == X509_V_OK;
  }
  // The web's own port may have some other server on it.
  if (status.failure) status.failure->resumable = !url.ports.is_last();
}

struct Network::Sockets {
  asio::io_context io{BOOST_ASIO_CONCURRENCY_HINT_UNSAFE};
  asio::executor_work_guard<asio::io_context::executor_type> work{io.get_executor()};
};

Network::Network() : sockets_(std::make_unique<Sockets>()) {}
Network::~Network() = default;

Endpoint Network::endpoint(const std::string& url, const EndpointOptions& options) & {
  const client::Address parsed = client::parse_url(url);
  EndpointOptions checked = options;
  if (!options.fingerprint.empty()) checked.fingerprint = normal_fingerprint(options.fingerprint);
  auto destination = std::make_shared<client::Destination>(
      client::Destination{sockets_->io, parsed, checked, make_context(parsed, options), client::HostLookup(parsed.host),
                          Random(options.link_seed)});
  return {parsed.to_string(), parsed.room, [destination](Connection::Receive receive) {
            return (destination->url.scheme == client::Address::Scheme::udp
                        ? client::dial_udp
                        : client::dial_websocket)(destination, std::move(receive));
          }};
}

void Network::poll() {
  // Bounded, so that a flood cannot keep the caller from its frame.
  constexpr int max_handlers = 16384;
  for (int done = 0; done < max_handlers && sockets_->io.poll_one() != 0;) ++done;
}

void Network::run_until(Time deadline) {
  if (sockets_->io.run_until(deadline) == 0) poll();
}

}  // namespace tickflock
