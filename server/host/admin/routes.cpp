#include "server/host/admin/routes.hpp"

#include <arpa/inet.h>
#include <openssl/crypto.h>

#include <tickflock_inspector_page.hpp>

#include "protocol/secure/tls.hpp"
#include "server/host/admin/metrics.hpp"
#include "server/host/admin/operate.hpp"
#include "server/host/inspector/inspect.hpp"
#include "server/host/transport/pages.hpp"
#include "server/os/text_file.hpp"

namespace tickflock::admin {
namespace {

constexpr std::string_view room_prefix = "/api/rooms/";

constexpr std::string_view inspector_policy = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'";

/// A name that DNS could point here after a page has loaded from elsewhere is not one of these.
bool names_loopback(const std::string& host) {
  const std::string name = os::lower_case(host.substr(0, host.starts_with('[') ? host.find(']') + 1 : host.find(':')));
  std::array<std::uint8_t, 4> address{};
  return name == "localhost" || name == "[::1]" ||
         (inet_pton(AF_INET, name.c_str(), address.data()) == 1 && address[0] == 127);
}

bool same_secret(std::string_view given, std::string_view known) {
  const protocol::Digest left = protocol::sha256(protocol::as_bytes(given));
  const protocol::Digest right = protocol::sha256(protocol::as_bytes(known));
  return CRYPTO_memcmp(left.data(), right.data(), left.size()) == 0;
}

/// Takes "Bearer TOKEN", and the Basic scheme with the token as password.
bool carries_token(const HttpRequest& request, const std::string& token) {
  if (token.empty()) return false;
  if (const std::optional<std::string> given = request.credentials("bearer")) return same_secret(*given, token);
  const std::string value = request.credentials("basic").value_or("");
  std::string pair(value.size() + 1, '\0');
  if (EVP_DecodeBlock(reinterpret_cast<unsigned char*>(pair.data()), protocol::as_bytes(value).data(),
                      static_cast<int>(value.size())) < 0)
    return false;
  pair.resize(pair.find('\0'));
  return pair.find(':') != std::string::npos && same_secret(pair.substr(pair.find(':') + 1), token);
}

/// The page finds out for itself why it is refused, and says so.
HttpResponse with_page(const HttpResponse& refusal, HttpResponse page) {
  page.status = refusal.status;
  page.headers.insert(page.headers.end(), refusal.headers.begin(), refusal.headers.end());
  return page;
}

HttpResponse verdict(const std::string& why_not) {
  return why_not.empty() ? HttpResponse{200, "ok\n"} : HttpResponse{503, why_not + "\n"};
}

}  // namespace

void Routes::handle(const HttpRequest& request, const host::Respond& respond) const {
  const std::optional<HttpResponse> file = host::serve_page(tickflock_inspector_page(), request, inspector_policy);
  const bool is_page = file && file->content_type.starts_with("text/html");
  // The page's script and style hold nothing of the game, and it needs them to ask for the token.
  const bool is_open =
      request.path == "/healthz" || request.path == "/livez" || request.path == "/metrics" || (file && !is_page);
  if (const auto denied = is_open ? std::nullopt : denial(request)) {
    counters_.count(host::Refusal::admin_access);
    respond(is_page && request.takes_html ? with_page(*denied, *file) : *denied);
  } else if (request.path.starts_with(room_prefix)) {
    handle_room(request, respond);
  } else if (request.path == "/api/announce") {
    announce_everywhere(rooms_, request, respond);
  } else if (request.method != "GET") {
    respond(json_error(405, "use GET"));
  } else if (request.path == "/healthz") {
    respond(verdict(health_.why_not_ready(Clock::now())));
  } else if (request.path == "/livez") {
    respond(verdict(health_.why_not_live(Clock::now())));
  } else if (request.path == "/metrics") {
    respond({200, metrics_text(rooms_, counters_), "text/plain; version=0.0.4; charset=utf-8"});
  } else if (request.path == "/api/rooms") {
    respond(list_rooms(rooms_, recording_));
  } else {
    respond(file.value_or(json_error(404, "no such route")));
  }
}

std::optional<HttpResponse> Routes::denial(const HttpRequest& request) const {
  // A browser names the page's origin on every request that could change something or be read across origins.
  if (!request.origin.empty() && request.origin != "http://" + request.host &&
      request.origin != "https://" + request.host) {
    return json_error(403, "a page from another origin may not use this");
  }
  const std::string token = access_.token();
  // nginx's plain proxy_pass adds no header, but it speaks HTTP/1.0, as no browser does.
  const bool may_be_proxied = request.forwarded || (request.is_http_1_0 && !token.empty());
  const bool is_local = request.from_loopback && names_loopback(request.host) && !may_be_proxied;
  if ((is_local && !access_.always_needs_token) || carries_token(request, token)) return std::nullopt;
  if (token.empty())
    return json_error(403, "open this as localhost on the server itself, or start it with --admin-token-file");
  HttpResponse response = json_error(401, "send the admin token, as a Bearer token or as the password");
  // For Basic, a browser would put up a box of its own that explains nothing.
  const bool has_own_sign_in = request.takes_html || request.credentials("bearer");
  response.headers.emplace_back("WWW-Authenticate",
                                std::string(has_own_sign_in ? "Bearer" : "Basic") + " realm=\"Tickflock admin token\"");
  return response;
}

std::optional<HttpResponse> Routes::open_recorded(const std::string& name) const {
  if (!recording_->rooms().contains(name)) return json_error(404, "the recording has no such room");
  const std::optional<host::Refused> refused = rooms_.open(name, {}, host::Access::named);
  const bool was_open = refused && refused->why == host::Refusal::no_room;
  return refused && !was_open ? std::optional(json_error(503, refused->goodbye.text)) : std::nullopt;
}

void Routes::handle_room(const HttpRequest& request, const host::Respond& respond) const {
  const std::size_t end = std::min(request.path.size(), request.path.find('/', room_prefix.size()));
  const std::string name = request.path.substr(room_prefix.size(), end - room_prefix.size());
  const std::string rest = request.path.substr(end);
  if (const auto failure = recording_ != nullptr ? open_recorded(name) : std::nullopt) return respond(*failure);
  if (rest == "/open") return respond(open_room(rooms_, name, request));
  const bool posted =
      rooms_.post(name, [request, respond, rest, allows_edits = access_.allows_edits](host::LiveRoom* room) {
        if (room == nullptr) return respond(json_error(503, "the room is busy or has closed"));
        const std::optional<HttpResponse> done = operate_room(*room->room(), request, rest);
        respond(done ? *done : inspect_room(*room, request, rest, allows_edits));
      });
  if (!posted) respond(json_error(404, "no such room"));
}

}  // namespace tickflock::admin
