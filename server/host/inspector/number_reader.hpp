#pragma once

#include <cstring>
#include <optional>
#include <tickflock/detail/any_world.hpp>

namespace tickflock::admin {

/// Reads the numbers of one component for 64 slots at a time. That is many times as quick as AnyWorld::read().
class NumberReader {
 public:
  NumberReader(const detail::Imager& imager, const Schema& schema, const Type& type)
      : core_(imager.core),
        component_(*std::ranges::find(imager.components, schema.index_of(type), &detail::Imager::Component::type)),
        type_(type) {}

  /// Of these live entities.
  void load(ecs::detail::SlotBits slots) {
    having_[0] = {slots.index, core_.having(component_.pool, slots)};
    if (having_[0].bits != 0) component_.copy_out(core_.pool(component_.pool).values, having_, values_);
  }

  /// For one of those slots, counted from 0 to 63, and a field that is a number. Nothing if it lacks the component.
  [[nodiscard]] std::optional<double> number(std::uint32_t low, std::size_t field_at) const {
    const std::uint64_t bit = std::uint64_t{1} << low;
    if ((having_[0].bits & bit) == 0) return std::nullopt;
    const Field& field = type_.fields[field_at];
    const std::size_t size = detail::scalar_bytes(field.type);
    const auto place = static_cast<std::size_t>(std::popcount(having_[0].bits & (bit - 1)));
    detail::Value value;
    std::memcpy(&value.bits, &values_[field_at][place * size], size);
    return detail::is_real(field) ? detail::real_of(field, value)
                                  : static_cast<double>(detail::integer_of(field, value));
  }

 private:
  const ecs::detail::Core& core_;
  const detail::Imager::Component& component_;
  const Type& type_;
  ecs::detail::SparseSlots having_{{0, 0}};
  detail::FieldValues values_;
};

}  // namespace tickflock::admin
