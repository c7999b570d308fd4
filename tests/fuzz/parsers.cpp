// Every parser outside a session. The first byte picks one.
#include <array>
#include <club.hpp>
#include <functional>
#include <tickflock/detail/table.hpp>

#include "client-sim/bots/movers/script.hpp"
#include "client-sim/core/ticket.hpp"
#include "client-sim/native/url.hpp"
#include "protocol/base/text.hpp"
#include "protocol/secure/dtls.hpp"
#include "protocol/wire/discovery.hpp"
#include "server/cli/command_line.hpp"
#include "server/host/lobby/json_table.hpp"
#include "server/host/lobby/tokens.hpp"
#include "server/host/program/addresses.hpp"
#include "server/host/transport/http.hpp"
#include "server/host/transport/identity.hpp"
#include "server/host/transport/proxies.hpp"
#include "tests/fuzz/fuzz.hpp"

namespace {

using namespace tickflock;

void read_token(const std::string& text) {
  static const host::TokenChecker checker({{"HS256", std::string(32, 's')}}, "");
  const host::Grant grant = checker.check(text, {});
  fuzz::require(grant.error.empty() != grant.account.empty(), "a token gives a player or a reason");
}

void read_toml(const std::string& text) {
  int number = 0;
  std::string name;
  bool on = false;
  Flags flags;
  flags.number("--tick-rate", number, 1, 240, "");
  flags.text("--name", name, "", "");
  flags.toggle("--on", on, "");
  CommandLine(flags, "", "").read_toml(os::normalise_text(text), "fuzz");
  fuzz::require(number >= 0 && number <= 240, "a number stays in its range");
}

void read_exported_session(const std::string& text) {
  client::Ticket ticket;
  client::CommandQueue commands;
  if (!client::import_session({text.begin(), text.end()}, ticket, commands).empty()) return;
  client::CommandQueue again;
  fuzz::require(client::import_session(client::export_session(ticket, commands), ticket, again).empty() &&
                    again.last_queued() == commands.last_queued(),
                "what was imported can be exported and imported again");
}

void read_printable(const std::string& text) {
  const std::string safe = protocol::printable(text);
  fuzz::require(detail::is_utf8(safe) && safe.find_first_of("\n\r\x1b") == std::string::npos,
                "printable text is one line of UTF-8");
}

void read_datagram(const std::string& text) {
  static const std::string pem = host::Identity::generate_pem();
  static const host::Identity identity(pem, pem);
  const std::vector<std::uint8_t> bytes(text.begin(), text.end());
  for (const char* identifier : {protocol::question_identifier, protocol::answer_identifier})
    protocol::read_discovery(bytes, identifier);
  if (!protocol::is_client_hello(bytes)) return;
  protocol::Dtls server(identity.dtls(), protocol::Dtls::Side::server, [](Bytes) {});
  server.feed(bytes);
  fuzz::require(!server.next_packet(), "one datagram is no handshake");
}

void read_schema(const std::string& text) {
  std::string error;
  const std::optional<Schema> schema = detail::parse_schema(protocol::as_bytes(text), error);
  fuzz::require(schema.has_value() == error.empty(), "a schema is read or refused with a reason");
  if (!schema) return;
  for (const Type& type : schema->types()) {
    const std::vector<std::uint8_t> table = detail::write_table(type, std::vector<detail::Value>(type.fields.size()));
    if (detail::verify_table(type, table)) detail::check_values(type, table);
  }
}

void read_options(const std::string& text) {
  const Type& type = *detail::options_type(club::Types::schema(), Role::room_options);
  try {
    const std::vector<std::uint8_t> table = host::table_from_json(type, text);
    fuzz::require(detail::check_values(type, table).empty(), "what is read from JSON is within its limits");
    fuzz::require(host::table_from_texts(type, host::texts_of(type, table)) == table,
                  "a listed room's options lead to it");
  } catch (const host::BadValue& refusal) {
    fuzz::require(refusal.what()[0] != '\0', "a refusal gives a reason");
  }
}

void read_forwarding(const std::string& text) {
  const host::Ip peer{1};
  const auto proxies = host::TrustedProxies::parse(text);
  fuzz::require(host::TrustedProxies().client_of(peer, {text, text, text, text}).address == peer,
                "a stranger is not believed");
  static_cast<void>(proxies.value_or(*host::TrustedProxies::parse("::/0")).client_of(peer, {.standard = text}));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const std::array<std::function<void(const std::string&)>, 12> parsers{
      read_token,
      read_toml,
      read_printable,
      read_datagram,
      read_schema,
      [](const std::string& text) { movers::parse_script(text, "fuzz"); },
      [](const std::string& text) { client::parse_url(text); },
      [](const std::string& text) { host::HttpRequest().set_target(text); },
      [](const std::string& text) { host::parse_host_and_port(text, 1); },
      read_forwarding,
      read_exported_session,
      read_options};
  if (size == 0) return 0;
  try {
    parsers[data[0] % parsers.size()](std::string(data + 1, data + size));
  } catch (const std::invalid_argument& refusal) {
    fuzz::require(refusal.what()[0] != '\0', "a refusal gives a reason");
  }
  return 0;
}
