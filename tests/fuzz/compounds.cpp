// The readers of compounds, patches, large blocks and sight. The first byte picks one. Most of them then take the rest
// as damage to do to something sound: groups of a 16-bit place and a byte.
#include <tickflock/mirror.hpp>
#include <tickflock/testing.hpp>

#include "protocol/wire/patch.hpp"
#include "protocol/wire/value_tree.hpp"
#include "server/host/storage/frames.hpp"
#include "tests/fuzz/fuzz.hpp"
#include "tests/support/bazaar_game.hpp"

namespace {

using namespace tickflock;
using detail::Form;

template <class Buffer>
Buffer damaged(Buffer bytes, Bytes damage) {
  for (; damage.size() >= 3 && !bytes.empty(); damage = damage.subspan(3))
    bytes[(damage[0] | (std::size_t{damage[1]} << 8U)) % bytes.size()] =
        static_cast<typename Buffer::value_type>(damage[2]);
  return bytes;
}

std::string_view as_text(Bytes bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

std::vector<std::uint8_t> table_of(const bazaar::Offer& offer) {
  return detail::write_table(detail::type_of<bazaar::Offer>(), detail::values_of(offer));
}

void read_command(Bytes damage) {
  const Type& type = detail::type_of<bazaar::Offer>();
  const std::vector<std::uint8_t> table = damaged(table_of({bazaar::full_stall(), {1, 2}}), damage);
  if (!detail::verify_table(type, table) || !detail::check_values(type, table).empty()) return;
  const auto offer = detail::read_record<bazaar::Offer>(table);
  fuzz::require(offer.stall.names.size() <= 3, "a list keeps to its limit");
  fuzz::require(detail::read_record<bazaar::Offer>(table_of(offer)) == offer, "a command survives being written again");
}

void read_packed(const Field& field, std::string_view bytes) {
  for (const Form form : {Form::exact, Form::sent}) {
    const detail::Recoded recoded = detail::recode(field, bytes, form, Form::sent);
    fuzz::require(recoded.failed != detail::read_tree(field, bytes, form).has_value(), "both readers agree");
    fuzz::require(!detail::recode(field, recoded.bytes, Form::sent, Form::sent).failed, "what is sent can be read");
  }
}

void read_packed_stall(Bytes damage) {
  const bazaar::Offer offer{bazaar::full_stall()};
  read_packed(detail::type_of<bazaar::Offer>().fields[0], damaged(detail::values_of(offer)[0].packed, damage));
}

void read_patch(Bytes input) {
  const std::vector<std::uint8_t> before = fuzz::next_piece(input, 512);
  const std::string_view rest = as_text(input);
  const auto after = protocol::apply_patch(as_text(before), rest, 1000);
  fuzz::require(!after || after->size() <= 1000, "a patch keeps to the limit");
  fuzz::require(
      protocol::apply_patch(as_text(before), protocol::make_patch(as_text(before), rest), rest.size()) == rest,
      "a patch makes what it was made for");
}

void read_schema(Bytes damage) {
  std::string error;
  const std::optional<Schema> schema =
      detail::parse_schema(damaged(bazaar::Types::schema().layout().bytes, damage), error);
  for (std::size_t index = 0; schema && index < schema->types().size(); ++index) {
    const Type& type = schema->types()[index];
    if (const auto table = table_of({bazaar::full_stall()}); detail::verify_table(type, table)) {
      std::vector<detail::Value> values;
      values.reserve(type.fields.size());
      for (const Field& field : type.fields) values.push_back(detail::read_field(field, table));
      detail::write_table(type, values);
    }
    for (const Field& field : type.fields) {
      if (field.compound()) read_packed(field, as_text(damage));
    }
  }
}

struct Market : testing::Fixture<bazaar::Types> {
  Market() : Fixture(bazaar::set_up) {
    world().join_group(1, 5);
    world().attach_view(1, stall, 100, 100);
    world().show(stall, Viewers::group(5) | Viewers::player(2));
    world().show<bazaar::Plan>(stall, Viewers::player(1));
    tick(3);
  }

  testing::Player& player = join();
  bazaar::Game::Entity stall =
      world().game.create(bazaar::Place{}, bazaar::full_stall(), bazaar::Plan{1, {2}}, bazaar::bag_of(40));
};

void read_session(Bytes input) {
  Market market;
  bazaar::Game mirrored;
  Mirror mirror(market.player.client->replica(), mirrored);
  market.player.client->on_event<bazaar::Receipt>([](const bazaar::Receipt&) {}).detach();
  for (std::uint32_t step = 0; step < 12 && !input.empty(); ++step) {
    market.player.path->to_client = [damage = fuzz::next_piece(input, 24)](testing::Packet& packet) {
      packet = damaged(packet, damage);
      return true;
    };
    market.stall.replace(bazaar::bag_of(step % 4 == 3 ? 300 : 40 + step));
    if (step % 4 == 1) market.world().broadcast(bazaar::Receipt{bazaar::full_stall()});
    market.tick();
    mirror.update(market.now());
  }
}

void read_save(Bytes damage) {
  Market market;
  market.world().broadcast(bazaar::Receipt{bazaar::full_stall()});
  const std::string sound = market.save();
  constexpr std::size_t header_bytes = sizeof(storage::Header);
  const storage::Buffer frame = damaged(storage::Buffer(sound.begin() + (2 * header_bytes), sound.end()), damage);
  std::uint64_t chain = 0;
  market.stall = {};
  try {
    market.restart(
        sound.substr(0, header_bytes).append(as_text(storage::frame_header(frame, chain))).append(as_text(frame)));
  } catch (const std::runtime_error&) {
    return;
  }
  market.tick(10);
  market.restart(market.save());
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  constexpr std::array readers{read_command, read_packed_stall, read_patch, read_schema, read_session, read_save};
  if (size != 0) readers[data[0] % readers.size()]({data + 1, size - 1});
  return 0;
}
