#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <vector>

namespace tickflock::ecs::detail {

inline constexpr std::uint32_t page_slots = 1024;

/// Raw storage for one value for each slot. Pages are made on first use and never move, so references stay valid.
class Column {
 public:
  Column() = default;
  Column(const Column&) = delete;
  Column& operator=(const Column&) = delete;
  ~Column();

  template <class T>
  [[nodiscard]] T& at(std::uint32_t slot) const {
    static_assert(alignof(T) <= static_cast<std::size_t>(page_alignment), "a component is aligned to at most 64 bytes");
    return static_cast<T*>(pages_[slot / page_slots])[slot % page_slots];
  }

  /// Room for a T at `slot`, holding no object yet.
  template <class T>
  [[nodiscard]] T* reserve(std::uint32_t slot) {
    const std::uint32_t page = slot / page_slots;
    if (page >= pages_.size() || pages_[page] == nullptr) [[unlikely]]
      add_page(page, sizeof(T));
    return &at<T>(slot);
  }

 private:
  static constexpr std::align_val_t page_alignment{64};

  void add_page(std::uint32_t page, std::size_t value_bytes);

  std::vector<void*> pages_;
};

}  // namespace tickflock::ecs::detail
