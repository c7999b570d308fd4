#pragma once

#include <cstddef>
#include <tickflock/ecs/component.hpp>
#include <tickflock/ecs/detail/access.hpp>
#include <utility>
#include <vector>

namespace tickflock::ecs {
namespace detail {

/// What all_of(), any_of() and none_of() return: a matcher that is not yet tied to a context.
template <class All, class Any, class None>
struct Match;

template <class... All, class... Any, class... None>
struct Match<List<All...>, List<Any...>, List<None...>> {
  template <class... Cs>
  [[nodiscard]] constexpr auto any_of() const {
    return Match<List<All...>, List<Any..., Cs...>, List<None...>>{};
  }
  template <class... Cs>
  [[nodiscard]] constexpr auto none_of() const {
    return Match<List<All...>, List<Any...>, List<None..., Cs...>>{};
  }
  template <class Ctx>
  static Pattern pattern() {
    return pattern_of({Ctx::template index_of<All>()...}, {Ctx::template index_of<Any>()...},
                      {Ctx::template index_of<None>()...});
  }
};

/// What added(), removed() and added_or_removed() return.
template <class M>
struct When {
  M matcher;
  bool on_added, on_removed;
};

}  // namespace detail

template <class... Cs>
constexpr auto all_of() {
  return detail::Match<detail::List<Cs...>, detail::List<>, detail::List<>>{};
}

template <class... Cs>
constexpr auto any_of() {
  return all_of<>().any_of<Cs...>();
}

/// Alone it serves Entity::matches(); a group also needs all_of or any_of.
template <class... Cs>
constexpr auto none_of() {
  return all_of<>().none_of<Cs...>();
}

/// Describes entities by the components they have. Write `all_of<A, B>().any_of<C, D>().none_of<E>()`.
template <class Ctx>
class Matcher {
 public:
  template <class... Lists>
  Matcher(detail::Match<Lists...> match)  // NOLINT(google-explicit-constructor)
      : pattern_(match.template pattern<Ctx>()) {}

  /// From component indices known only at run time.
  Matcher(std::vector<std::size_t> all, std::vector<std::size_t> any, std::vector<std::size_t> none)
      : pattern_{std::move(all), std::move(any), std::move(none)} {}

 private:
  friend struct detail::Access;
  detail::Pattern pattern_;
};

/// The events of one group that a collector takes in. Write `added<Position>()` or `removed(all_of<A, B>())`.
template <class Ctx>
struct Trigger {
  template <class M>
  Trigger(detail::When<M> when)  // NOLINT(google-explicit-constructor)
      : matcher(std::move(when.matcher)), on_added(when.on_added), on_removed(when.on_removed) {}

  Matcher<Ctx> matcher;
  bool on_added, on_removed;
};

/// The entity joined the group, or a member had one of the matcher's components replaced.
template <class M>
auto added(M matcher) {
  return detail::When<M>{std::move(matcher), true, false};
}

/// The entity left the group, or a member had one of the matcher's components replaced.
template <class M>
auto removed(M matcher) {
  return detail::When<M>{std::move(matcher), false, true};
}

template <class M>
auto added_or_removed(M matcher) {
  return detail::When<M>{std::move(matcher), true, true};
}

template <class... Cs>
auto added() {
  return added(all_of<Cs...>());
}

template <class... Cs>
auto removed() {
  return removed(all_of<Cs...>());
}

template <class... Cs>
auto added_or_removed() {
  return added_or_removed(all_of<Cs...>());
}

}  // namespace tickflock::ecs
