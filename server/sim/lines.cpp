#include <algorithm>
#include <tickflock/detail/lines.hpp>

#include "protocol/wire/bits.hpp"

namespace tickflock::detail {
namespace {

constexpr Word max_velocity = (Word{1} << (velocity_bits - 1)) - 1;
/// A sudden step of more tolerances than this is taken for a leap, unless the entity was nearly as fast before.
constexpr Word longest_first_step = 64;

/// Of a step from one value to another. It is beyond max_velocity if a line cannot have it.
Word velocity_of(const Field& field, double from, double to) {
  double step = to - from;
  if (field.angle_bits != 0) step = std::remainder(step, static_cast<double>(Word{1} << field.angle_bits));
  return round_to_word(step * static_cast<double>(1U << field.layout.fraction_bits));
}

}  // namespace

ComponentLines::ComponentLines(const Type& type, const Tick& now, ChangeSink& changes)
    : type_(type), now_(now), changes_(changes), bends_(type.layout.line_count), last_values_(bends_.size()) {
  std::uint64_t widest = 0;
  for_each_lined(type, [&](const Field& field, std::size_t /*at*/) {
    fields_.push_back(&field);
    widest = std::max<std::uint64_t>(widest, field.tolerance);
  });
  // Rounding alone can put each of the other fields one step off.
  max_squares_ = (widest * widest) + fields_.size() - 1;
  const double share = std::floor(std::sqrt(static_cast<double>(max_squares_) / static_cast<double>(fields_.size())));
  for (const Field* field : fields_)
    gauges_.push_back({1.0 / (1U << field->layout.fraction_bits), std::min<double>(field->tolerance, share)});
}

void ComponentLines::add(std::uint32_t slot, std::span<const double> values) {
  if (slot >= heads_.size()) {
    heads_.resize(slot + 1);
    axes_.resize(heads_.size() * fields_.size());
    trends_.resize(axes_.size());
    moved_.grow(heads_.size());
    was_moving_.grow(heads_.size());
  }
  heads_[slot] = {.start = static_cast<std::uint32_t>(now_), .is_present = true};
  for (std::size_t at = 0; at < fields_.size(); ++at) {
    axes_[(slot * fields_.size()) + at] = {values[at], static_cast<std::int32_t>(round_to_word(values[at]))};
    trends_[(slot * fields_.size()) + at] = 0;
  }
}

void ComponentLines::remove(std::uint32_t slot) {
  if (slot >= heads_.size()) return;
  heads_[slot] = {};
  was_moving_.reset(slot);
}

void ComponentLines::jump(std::uint32_t slot) {
  if (slot < heads_.size() && !std::exchange(heads_[slot].has_jumped, true)) jumped_.push_back(slot);
}

// Each field must be within its tolerance, and so must all of them together, taken as a distance.
bool ComponentLines::is_near(std::uint32_t slot, std::span<const double> values) const {
  std::uint64_t squares = 0;
  for (std::size_t at = 0; at < fields_.size(); ++at) {
    const Field& field = *fields_[at];
    const auto error =
        static_cast<std::uint64_t>(std::abs(steps_between(field, word(slot, field), round_to_word(values[at]))));
    if (error > field.tolerance) return false;
    squares += error * error;
  }
  return squares <= max_squares_;
}

bool ComponentLines::follow(std::uint32_t slot, std::span<const double> values) {
  if (slot >= heads_.size() || !heads_[slot].is_present) {
    add(slot, values);
    return true;
  }
  const auto axes = std::span(axes_).subspan(slot * values.size(), values.size());
  if (std::ranges::equal(axes, values, {}, &Axis::last)) return false;
  moved_.set(slot);
  if (heads_[slot].has_jumped || age(slot) >= max_age || !is_near(slot, values)) correct(slot, values);
  for (std::size_t at = 0; at < values.size(); ++at) axes[at].last = values[at];
  return false;
}

void ComponentLines::note_moved(std::span<const ecs::detail::SlotBits> slots) {
  for (const auto& [index, bits] : slots) {
    if (bits != 0) moved_.set_in_word(index, bits);
  }
}

// A line that moves costs about twice the bytes of one that stands still, and a wrong one is drawn wrongly if its
// correction is late. So a sudden change of velocity is believed only if it is no leap, and the entity has not just
// proved erratic. Otherwise the entity is sent point by point, until two corrections in a row find the same velocity.
void ComponentLines::correct(std::uint32_t slot, std::span<const double> values) {
  Head& head = heads_[slot];
  if (head.is_moving) head.is_erratic = age(slot) <= 1;
  bool is_sudden = false;
  bool is_leap = false;
  bool is_too_fast = false;
  for (std::size_t at = 0; at < fields_.size(); ++at) {
    const Field& field = *fields_[at];
    const std::size_t place = (slot * fields_.size()) + at;
    const Word velocity = head.has_jumped ? 0 : velocity_of(field, axes_[place].last, values[at]);
    const Word trend = std::exchange(trends_[place], static_cast<std::int32_t>(velocity));
    const Word tolerance = Word{field.tolerance} << field.layout.fraction_bits;
    is_sudden |= std::abs(velocity - trend) > tolerance;
    is_leap |= std::abs(velocity) > std::max(longest_first_step * tolerance, 2 * std::abs(trend));
    is_too_fast |= std::abs(velocity) > max_velocity;
  }
  const bool is_doubtful = is_sudden && (is_leap || head.is_erratic);
  begin_again(slot, values, !is_doubtful && !is_too_fast);
}

std::span<const double> ComponentLines::last_values(std::uint32_t slot) {
  for (std::size_t at = 0; at < fields_.size(); ++at) last_values_[at] = axes_[(slot * fields_.size()) + at].last;
  return last_values_;
}

void ComponentLines::stop(std::uint32_t slot) {
  Head& head = heads_[slot];
  if (head.is_moving) head.is_erratic = age(slot) <= 1;
  bool is_exact = !head.is_moving;
  for (std::size_t at = 0; at < fields_.size(); ++at) {
    const std::size_t place = (slot * fields_.size()) + at;
    trends_[place] = 0;
    is_exact = is_exact && axes_[place].origin == round_to_word(axes_[place].last);
  }
  if (is_exact) return;
  begin_again(slot, last_values(slot), false);
  stopped_.push_back(slot);
}

void ComponentLines::begin_again(std::uint32_t slot, std::span<const double> values, bool moves) {
  Head& head = heads_[slot];
  const std::uint32_t ticks = age(slot);
  head.start = static_cast<std::uint32_t>(now_);
  head.is_moving = false;
  for (std::size_t at = 0; at < fields_.size(); ++at) {
    const Field& field = *fields_[at];
    Axis& axis = axes_[(slot * fields_.size()) + at];
    const Word old_word = axis.origin + steps_gone(field.layout.fraction_bits, axis.velocity, ticks);
    const std::int32_t old_velocity = std::exchange(axis.velocity, moves ? trends_[(slot * fields_.size()) + at] : 0);
    axis.origin = static_cast<std::int32_t>(round_to_word(values[at]));
    head.is_moving |= axis.velocity != 0;
    // With the same velocity and another start, a line rounds differently. So that counts as a turn too.
    const auto turn = std::max<Word>(std::abs(Word{axis.velocity} - old_velocity), old_velocity != 0 ? 1 : 0);
    bends_[at] = {static_cast<std::uint64_t>(std::abs(steps_between(field, old_word, axis.origin))),
                  static_cast<std::uint64_t>(turn)};
  }
  changes_.bend(slot, type_, bends_);
}

void ComponentLines::end_tick() {
  stopped_.clear();
  was_moving_.drain_words([&](std::uint32_t index, std::uint64_t bits) {
    protocol::for_each_bit(bits & ~moved_.word(index), [&](std::uint32_t low) { stop((index * 64) + low); });
  });
  std::swap(moved_, was_moving_);
  for (const std::uint32_t slot : renewed_) {
    const bool has_a_past = slot < heads_.size() && is_moving(slot) && age(slot) != 0;
    if (has_a_past) begin_again(slot, last_values(slot), true);
  }
  renewed_.clear();
  for (const std::uint32_t slot : jumped_) heads_[slot].has_jumped = false;
  jumped_.clear();
}

Word ComponentLines::checked_word(std::uint32_t slot, const Field& field, Word truth) const {
  if (slot >= heads_.size() || !heads_[slot].is_present) return truth;
  const Word on_line = word(slot, field);
  return std::abs(steps_between(field, on_line, truth)) <= allowance(slot, field) ? on_line : truth;
}

ComponentLines::Image ComponentLines::image() const { return {heads_, axes_, trends_, was_moving_}; }

void ComponentLines::load(const Image& image) {
  heads_ = image.heads;
  axes_ = image.axes;
  trends_ = image.trends;
  was_moving_ = image.was_moving;
  moved_.grow(heads_.size());
  constexpr Bend any_bend{~std::uint64_t{0}, ~std::uint64_t{0}};
  std::ranges::fill(bends_, any_bend);
  was_moving_.for_each([&](std::uint32_t slot) { changes_.bend(slot, type_, bends_); });
}

Lines::Lines(const Schema& schema, const Tick& now, ChangeSink& changes) : now_(now) {
  protocol::for_each_bit(schema.layout().lined, [&](std::uint32_t number) {
    places_[number] = static_cast<std::uint8_t>(components_.size());
    components_.emplace_back(component_of(schema, number), now, changes);
  });
}

void Lines::jump(std::uint32_t slot) {
  for (ComponentLines& component : components_) component.jump(slot);
}

void ComponentLines::renew(std::uint32_t slot) { renewed_.push_back(slot); }

void Lines::renew(std::uint32_t slot) {
  for (ComponentLines& component : components_) component.renew(slot);
}

void Lines::end_tick() {
  for (ComponentLines& component : components_) component.end_tick();
}

Lines::Image Lines::image() const {
  Image image;
  for (const ComponentLines& component : components_) image.push_back(component.image());
  return image;
}

void Lines::load(const Image& image) {
  for (std::size_t at = 0; at < image.size(); ++at) components_[at].load(image[at]);
}

}  // namespace tickflock::detail
