#include "server/host/storage/translation.hpp"

#include <algorithm>
#include <tickflock/detail/table.hpp>

#include "protocol/base/text.hpp"

namespace tickflock::storage {
namespace {

Schema parse(Bytes bytes) {
  std::string error;
  std::optional<Schema> schema = detail::parse_schema(bytes, error);
  if (!schema) throw BadFile("its schema cannot be read: " + protocol::printable(error));
  return std::move(*schema);
}

}  // namespace

Translation::Translation(Bytes stored_schema, const Schema& own, std::set<std::string>* discarded)
    : stored_(parse(stored_schema)), own_(own), discarded_(discarded) {
  if (stored_.name() != own_.name())
    throw BadFile("it is of the game " + protocol::printable(stored_.name()) + ", and this is " + own_.name());
}

const Type& Translation::stored_type(std::size_t index, Role role) const {
  require(index < stored_.types().size() && stored_.types()[index].role == role,
          "it uses a type that it does not have");
  return stored_.types()[index];
}

const Type* Translation::find(const Type& stored) const {
  const Type* own = own_.find(stored.name);
  return own != nullptr && own->role == stored.role ? own : nullptr;
}

const Type* Translation::place(const Type& stored) const {
  const Type* own = find(stored);
  if (own == nullptr) {
    lacks(stored.name);
    return nullptr;
  }
  for (const Field& field : stored.fields) {
    if (!source(*own, field)) lacks(stored.name + "." + field.name);
  }
  return own;
}

std::optional<std::size_t> Translation::source(const Type& stored, const Field& own) {
  const auto found = std::ranges::find(stored.fields, own.name, &Field::name);
  if (found == stored.fields.end() || found->type != own.type) return std::nullopt;
  return static_cast<std::size_t>(found - stored.fields.begin());
}

void Translation::lacks(const std::string& name) const {
  if (discarded_ == nullptr)
    throw UnknownValue("it holds " + protocol::printable(name) + ", which this game lacks or has with another type");
  discarded_->insert(protocol::printable(name));
}

Buffer Translation::table(const Type& stored, const Type& own, Bytes bytes) {
  const Buffer aligned(bytes.begin(), bytes.end());
  require(detail::verify_table(stored, aligned), "a command or an event is not of its type");
  std::vector<detail::Value> values;
  for (const Field& field : own.fields) {
    const std::optional<std::size_t> from = source(stored, field);
    values.push_back(from ? detail::read_field(stored.fields[*from], aligned)
                          : detail::Value{field.layout.default_bits});
  }
  return detail::write_table(own, values);
}

}  // namespace tickflock::storage
