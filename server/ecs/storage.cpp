// What makes and frees the core's storage. In the headers, every file of a game would compile it again.
#include <tickflock/ecs/detail/core.hpp>

namespace tickflock::ecs::detail {

Column::~Column() {
  for (void* page : pages_) ::operator delete(page, page_alignment);
}

void Column::add_page(std::uint32_t page, std::size_t value_bytes) {
  if (page >= pages_.size()) pages_.resize(page + 1);
  pages_[page] = ::operator new(value_bytes * page_slots, page_alignment);
}

Pool::Pool() = default;
Pool::~Pool() = default;

CollectorState::CollectorState() = default;
CollectorState::~CollectorState() = default;

Pattern pattern_of(Indices all, Indices any, Indices none) { return {all, any, none}; }

}  // namespace tickflock::ecs::detail
