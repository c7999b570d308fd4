#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <tickflock/ecs/entity.hpp>
#include <utility>

namespace tickflock::ecs {

/// Ties an outside object, such as a sprite on screen, to an entity. Make it a member of that object.
///
/// It retains the entity, so an object that is never unlinked shows in the leak report.
template <class Ctx>
class Link {
 public:
  using Entity = typename Ctx::Entity;

  /// `name` stands for the object in leak reports.
  explicit Link(const std::string& name = "link")
      : owner_(name + " #" + std::to_string(reinterpret_cast<std::uintptr_t>(this))) {}
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  ~Link() { unlink(); }

  void link(Entity entity) {
    if (entity_) {
      entity.core().fail(ErrorKind::already_retained, "link", detail::Access::handle(entity),
                         "this object is linked already; unlink() it first");
    }
    entity.retain(owner_);
    entity_ = entity;
    context_lifetime_ = entity.core().lifetime();
  }

  void unlink() {
    const Entity entity = std::exchange(entity_, Entity());
    if (entity && !context_lifetime_.expired()) entity.release(owner_);
  }

  /// The null entity when unlinked.
  [[nodiscard]] Entity entity() const { return entity_; }

 private:
  std::string owner_;
  Entity entity_;
  std::weak_ptr<void> context_lifetime_;
};

}  // namespace tickflock::ecs
