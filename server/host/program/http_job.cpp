#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/http.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <tickflock/http_job.hpp>

#include "protocol/base/text.hpp"
#include "protocol/secure/tls.hpp"
#include "server/host/admin/http_client.hpp"
#include "server/host/lobby/json_table.hpp"
#include "server/os/text_file.hpp"

namespace tickflock {
namespace {

constexpr std::size_t max_quoted_bytes = 200;

struct BackendUrl {
  bool is_secure = false;
  std::string host;
  std::uint16_t port = 0;
  /// The path with its query.
  std::string target;
};

bool has_control_or(std::string_view text, std::string_view others) {
  return std::ranges::any_of(text, [&](unsigned char byte) {
    return std::iscntrl(byte) != 0 || others.find(static_cast<char>(byte)) != std::string_view::npos;
  });
}

BackendUrl parse_backend_url(const std::string& text) {
  // OpenSSL 3.0 would take a : or @ in the path or the query for the host's, so it is not shown those.
  const std::size_t scheme_end = text.find("://");
  const std::size_t host_end = std::min(text.find_first_of("/?#", scheme_end + 3), text.size());
  int is_secure = 0;
  int port = 0;
  char* user = nullptr;
  char* name = nullptr;
  const bool parsed = scheme_end != std::string::npos && !has_control_or(text, " ") &&
                      OSSL_HTTP_parse_url(text.substr(0, host_end).c_str(), &is_secure, &user, &name, nullptr, &port,
                                          nullptr, nullptr, nullptr) == 1;
  ERR_clear_error();
  const bool has_user = parsed && *user != '\0';
  std::string host = parsed ? name : "";
  OPENSSL_free(user);
  OPENSSL_free(name);
  if (host.empty() || has_user)
    throw std::runtime_error("write the URL as http[s]://HOST[:PORT][/PATH], with no space and no user name");
  if (host.starts_with('[')) host = host.substr(1, host.size() - 2);
  const std::string target = text.substr(0, text.find('#')).substr(host_end);
  return {is_secure != 0, host, static_cast<std::uint16_t>(port), target.starts_with('/') ? target : "/" + target};
}

void add_query(std::string& target, const TextMap& fields) {
  for (const auto& [name, value] : fields) {
    target += (target.find('?') == std::string::npos ? "?" : "&") + name + "=";
    for (const char letter : value) {
      const auto byte = static_cast<unsigned char>(letter);
      target += byte < 0x80 && std::isalnum(byte) != 0 ? std::string(1, letter) : fmt::format("%{:02X}", byte);
    }
  }
}

/// Reading the system's authorities takes tens of milliseconds, so each thread keeps what it last used.
SSL_CTX& authorities(const std::string& ca_file) {
  thread_local protocol::SslContext context;
  thread_local std::string context_pem;
  const std::string pem = ca_file.empty() ? "" : os::read_text_file("ca_file", ca_file, protocol::max_pem_bytes);
  if (context && pem == context_pem && pem.empty() == ca_file.empty()) return *context;
  protocol::SslContext made = protocol::make_ssl_context(false);
  if (ca_file.empty()) {
    SSL_CTX_set_default_verify_paths(made.get());
  } else if (!protocol::trust_authorities(*made, pem)) {
    throw std::runtime_error("ca_file " + protocol::printable(ca_file) + " has no certificate in PEM");
  }
  context_pem = pem;
  return *(context = std::move(made));
}

}  // namespace

std::vector<std::uint8_t> detail::call_http(const HttpCall& call, const Type& type, Bytes request, const Type* result,
                                            const JobContext& job) {
  constexpr std::array<std::string_view, 5> methods{"GET", "DELETE", "POST", "PUT", "PATCH"};
  if (std::ranges::count(methods, call.method) == 0)
    throw std::runtime_error("the method must be GET, DELETE, POST, PUT or PATCH");
  BackendUrl url = parse_backend_url(call.url);
  const bool has_body = call.method != "GET" && call.method != "DELETE";
  if (!has_body) add_query(url.target, host::texts_of(type, request));

  admin::HttpClient client(url.host, url.port, job.stop);
  client.deadline = job.deadline;
  client.tls = url.is_secure ? &authorities(call.ca_file) : nullptr;
  client.headers = call.headers;
  client.headers.insert({{"Accept", "application/json"}, {"Idempotency-Key", job.key}, {"User-Agent", "Tickflock"}});
  for (const auto& [name, value] : client.headers) {
    if (name.empty() || has_control_or(name, " :") || has_control_or(value, ""))
      throw std::runtime_error("the header " + protocol::printable(name) + " has a character that no header may have");
  }

  // The URL is left out of every message, since its path or query may hold a key.
  const auto fail = [&](const std::string& why) {
    return std::runtime_error(fmt::format("{}:{}: {}", url.host, url.port, why));
  };
  const auto [status, body] =
      client.request(call.method, url.target, has_body ? cli::to_text(host::json_of(type, request)) : "");
  if (status == 0) throw fail(body);
  if (status < 200 || status > 299)
    throw fail(fmt::format("status {}: {}", status, protocol::printable(os::trim(body), max_quoted_bytes)));
  if (result == nullptr) return {};
  try {
    return host::table_from_json(*result, status == 204 ? "{}" : body);
  } catch (const host::BadValue& error) {
    throw fail(std::string("in its answer, ") + error.what());
  }
}

}  // namespace tickflock
