#include "server/host/storage/translation.hpp"

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/split.hpp>
#include <tickflock/detail/table.hpp>

#include "protocol/base/text.hpp"
#include "protocol/wire/value_tree.hpp"

namespace tickflock::storage {
namespace {

Schema parse(Bytes bytes) {
  std::string error;
  std::optional<Schema> schema = detail::parse_schema(bytes, error);
  if (!schema) throw BadFile("its schema cannot be read: " + protocol::printable(error));
  return std::move(*schema);
}

}  // namespace

const Type* present_type(const Schema& own, const Type& stored) {
  if (const Type* same = own.find(stored.name)) return same;
  const auto renamed = std::ranges::find_if(
      own.types(), [&](const Type& type) { return std::ranges::count(type.was, stored.name) != 0; });
  return renamed != own.types().end() ? &*renamed : nullptr;
}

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
  const Type* own = present_type(own_, stored);
  return own != nullptr && own->role == stored.role ? own : nullptr;
}

const Type* Translation::place(const Type& stored) const {
  const Type* own = find(stored);
  if (own == nullptr) {
    lacks(stored.name);
    return nullptr;
  }
  check_places(stored.name, stored.fields, own->fields, 0);
  return own;
}

void Translation::check_places(const std::string& path, std::span<const Field> stored, std::span<const Field> own,
                               unsigned depth) const {
  if (!checked_.emplace(stored.data(), own.data()).second) return;
  require(depth < 4 * detail::max_stored_depth, "its schema is nested too deeply");
  for (const Field& field : stored) {
    const std::string name = field.name.empty() ? path : path + "." + field.name;
    const auto place =
        std::ranges::find(own, &field, [&](const Field& each) { return detail::find_source(stored, each); });
    if (place == own.end()) {
      lacks(name);
    } else if (field.compound()) {
      check_places(name, field.members, place->members, depth + 1);
    }
  }
}

std::optional<std::size_t> Translation::source(const Type& stored, const Field& own) {
  const Field* found = detail::find_source(stored.fields, own);
  return found != nullptr ? std::optional(static_cast<std::size_t>(found - stored.fields.data())) : std::nullopt;
}

std::string Translation::compound(const Field& stored, const Field& own, std::string_view bytes) {
  const std::optional<detail::Node> tree = detail::read_tree(stored, bytes, detail::Form::exact);
  require(tree.has_value(), "a compound is not of its type");
  return detail::write_tree(detail::translate(*tree, own), detail::Form::exact);
}

// It is like "added all_of(A, B).none_of(C)". Each list is in the order of the game's types, which is by name.
std::string Translation::collector(const std::string& stored) const {
  std::string name;
  std::size_t done = 0;
  for (std::size_t start = 0; (start = stored.find('(', done)) != std::string::npos;) {
    const std::size_t end = std::min(stored.find(')', start), stored.size());
    std::vector<std::string> components;
    boost::split(components, stored.substr(start + 1, end - start - 1), boost::is_any_of(", "),
                 boost::token_compress_on);
    for (std::string& component : components) {
      const Type* type = stored_.find(component);
      if (const Type* own = type != nullptr ? find(*type) : nullptr) component = own->name;
    }
    std::ranges::sort(components);
    name += stored.substr(done, start + 1 - done) + boost::join(components, ", ");
    done = end;
  }
  return name + stored.substr(done);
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
    detail::Value& value = values.emplace_back(from ? detail::read_field(stored.fields[*from], aligned)
                                                    : detail::Value{field.layout.default_bits});
    if (from && field.compound()) value.packed = compound(stored.fields[*from], field, value.packed);
  }
  return detail::write_table(own, values);
}

}  // namespace tickflock::storage
