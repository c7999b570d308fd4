#pragma once

#include <concepts>
#include <stdexcept>
#include <tickflock/compounds.hpp>
#include <tickflock/detail/packed.hpp>
#include <utility>

namespace tickflock::ecs {
struct EntityId;
}

// Between a game's own compound fields and their exact packed values.
namespace tickflock::detail {

template <class T>
concept Compound = std::is_class_v<T> && !std::same_as<T, std::string> && !std::same_as<T, ecs::EntityId>;

/// Its value is a run of bytes.
template <class T>
concept TextOrCompound = Compound<T> || std::same_as<T, std::string>;

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_a<Template<Arguments...>, Template> = true;

template <class T>
inline constexpr bool is_array = false;
template <class Item, std::size_t length>
inline constexpr bool is_array<std::array<Item, length>> = true;

class TypedPacker {
 public:
  explicit TypedPacker(const Field& field) : field_(field) {}

  template <class T>
  void put(const T& value) {
    if constexpr (std::same_as<T, std::string>) {
      out.put_text(value);
    } else if constexpr (!Compound<T>) {
      out.put_raw(&value, sizeof value);
    } else if constexpr (is_a<T, std::vector> || is_array<T>) {
      if (!is_array<T>) out.put_count(value.size());
      for (const auto& item : value) put<typename T::value_type>(item);
    } else if constexpr (is_a<T, std::optional> || is_a<T, Box>) {
      out.put_count(value ? 1 : 0);
      if (value) put(*value);
    } else if constexpr (is_a<T, std::variant>) {
      std::visit([this, &value](const auto& member) { this->put_member(value.index(), member); }, value);
    } else {
      put_members(value);
    }
  }

  Packer out;

 private:
  template <class T>
  void put_member(std::size_t choice, const T& member) {
    if constexpr (is_a<T, Box>) {
      member ? put_member(choice, *member) : out.put_count(0);
    } else {
      out.put_count(choice);
      if constexpr (!std::same_as<T, std::monostate>) put(member);
    }
  }

  template <class T>
  void put_members(const T& value) {
    if (++depth_ > max_stored_depth) {
      throw std::length_error("the field " + field_.name + " is nested more than " + std::to_string(max_stored_depth) +
                              " deep; keep so long a chain in a list");
    }
    if (std::is_empty_v<T>) out.put_count(0);
    Members<T>::each(value, [this](const auto& member) { this->put(member); });
    --depth_;
  }

  const Field& field_;
  unsigned depth_ = 0;
};

template <Compound T>
std::string pack(const Field& field, const T& value) {
  TypedPacker packer(field);
  packer.put(value);
  return std::move(packer.out.bytes);
}

template <class T>
void unpack(Unpacker& in, T& value);

template <class T, std::size_t... choices>
void unpack_union(Unpacker& in, T& value, std::index_sequence<choices...> /*all*/) {
  const std::uint64_t choice = in.get_count();
  const auto unpack_member = [&]<class Member>(Member& member) {
    if constexpr (is_a<Member, Box>) {
      unpack(in, member.emplace());
    } else if constexpr (!std::same_as<Member, std::monostate>) {
      unpack(in, member);
    }
  };
  ((choice == choices ? unpack_member(value.template emplace<choices>()) : void()), ...);
}

/// The bytes must be a value of T's own field.
template <class T>
void unpack(Unpacker& in, T& value) {
  if constexpr (std::same_as<T, std::string>) {
    value = in.get_text();
  } else if constexpr (std::same_as<T, bool>) {
    value = in.get_raw(1) != 0;
  } else if constexpr (!Compound<T>) {
    const std::uint64_t bits = in.get_raw(sizeof value);
    std::memcpy(static_cast<void*>(&value), &bits, sizeof value);
  } else if constexpr (is_a<T, std::vector>) {
    value.resize(in.get_count_up_to(in.rest.size()));
    for (auto&& place : value) {
      typename T::value_type item{};  // a std::vector<bool> has no item to refer to
      unpack(in, item);
      place = std::move(item);
    }
  } else if constexpr (is_array<T>) {
    for (auto& item : value) unpack(in, item);
  } else if constexpr (is_a<T, std::optional> || is_a<T, Box>) {
    value = T();
    if (in.get_count() != 0) unpack(in, value.emplace());
  } else if constexpr (is_a<T, std::variant>) {
    unpack_union(in, value, std::make_index_sequence<std::variant_size_v<T>>());
  } else {
    if (std::is_empty_v<T>) in.get_count();
    Members<T>::each(value, [&](auto& member) { unpack(in, member); });
  }
}

template <Compound T>
void unpack(std::string_view bytes, T& value) {
  Unpacker in{bytes};
  unpack(in, value);
}

}  // namespace tickflock::detail
