#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

namespace tickflock::ecs {

/// What CleanupSystem does with a component that declares `static constexpr Cleanup cleanup`.
enum class Cleanup : std::uint8_t { none, remove_component, destroy_entity };

/// An empty struct: an entity has it or not.
template <class C>
concept Flag = std::is_empty_v<C>;

/// Declares `static constexpr bool unique = true`: at most one entity of a context has it.
template <class C>
concept Unique = requires { requires C::unique; };

namespace detail {

template <class... Ts>
struct List {};

/// A string literal as a template argument.
template <std::size_t N>
struct Literal {
  std::array<char, N> text{};
  // NOLINTNEXTLINE(google-explicit-constructor,modernize-avoid-c-arrays): converts from a literal
  constexpr Literal(const char (&literal)[N]) { std::copy_n(literal, N, text.begin()); }
  [[nodiscard]] constexpr std::string_view view() const { return {text.data(), N - 1}; }
};

/// The type's name without its namespaces, cut from what GCC and Clang print as "... T = game::Position]".
template <class T>
constexpr std::string_view type_name() {
  std::string_view name = __PRETTY_FUNCTION__;
  name.remove_prefix(name.find("T = ") + 4);
  name = name.substr(0, name.find_first_of(";]"));
  const std::size_t scope = name.rfind("::", name.find('<'));
  return scope == std::string_view::npos ? name : name.substr(scope + 2);
}

template <class C, class... Cs>
constexpr std::size_t position_in() {
  constexpr std::array<bool, sizeof...(Cs)> same{std::is_same_v<C, Cs>...};
  return static_cast<std::size_t>(std::find(same.begin(), same.end(), true) - same.begin());
}

template <class C>
constexpr Cleanup cleanup_of() {
  if constexpr (requires { Cleanup{C::cleanup}; }) return C::cleanup;
  return Cleanup::none;
}

}  // namespace detail

/// A component value whose type is known only at run time, as events carry it. Valid during the event.
template <class Ctx>
class AnyComponent {
 public:
  AnyComponent(std::size_t index, const void* value) : index_(index), value_(value) {}

  [[nodiscard]] std::size_t index() const { return index_; }
  [[nodiscard]] std::string_view name() const { return Ctx::component_name(index_); }

  /// The value if it is a C, otherwise null.
  template <class C>
  [[nodiscard]] const C* as() const {
    return index_ == Ctx::template index_of<C>() ? static_cast<const C*>(value_) : nullptr;
  }

 private:
  std::size_t index_;
  const void* value_;
};

}  // namespace tickflock::ecs
