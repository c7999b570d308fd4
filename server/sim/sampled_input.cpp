#include "server/sim/sampled_input.hpp"

#include <tickflock/detail/table.hpp>

namespace tickflock::sim {
namespace {

/// Calls `visit(type's index, type, its values)` for each input table.
template <class Visit>
void for_each_table(const Schema& schema, const protocol::Input& input, Visit visit) {
  std::array<detail::Value, detail::max_input_fields> values;
  for (const std::size_t index : schema.layout().inputs) {
    const Type& type = schema.types()[index];
    for (std::size_t at = 0; at < type.fields.size(); ++at)
      values[at] = detail::value_of(type.fields[at], input.words[type.layout.first_word + at]);
    visit(index, type, std::span<const detail::Value>(values).first(type.fields.size()));
  }
}

}  // namespace

void queue_input(const Schema& schema, const Sender& sender, const protocol::Input& input, detail::InputQueue& queue) {
  queue.add(detail::InputQueue::Kind::sampled, sender, input.seen);
  for_each_table(schema, input, [&](std::size_t index, const Type& type, std::span<const detail::Value> values) {
    queue.add_part(index, detail::write_table(type, values));
  });
}

std::string check_input(const Schema& schema, const protocol::Input& input) {
  std::string problem;
  for_each_table(schema, input, [&](std::size_t /*index*/, const Type& type, std::span<const detail::Value> values) {
    for (std::size_t at = 0; at < values.size() && problem.empty(); ++at)
      problem = detail::check_value(type, type.fields[at], values[at]);
  });
  return problem;
}

}  // namespace tickflock::sim
