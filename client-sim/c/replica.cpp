// The part of the C API that reads the replica, as it is and as it should be drawn.
#include <limits>
#include <span>

#include "client-sim/c/handle.hpp"
#include "client-sim/c/values.hpp"

using namespace tickflock;
using namespace tickflock::c;

namespace {

constexpr double no_number = std::numeric_limits<double>::quiet_NaN();

bool is_in_use(const detail::ReplicaData& data, std::uint32_t row) {
  return row < data.rows.size() && data.rows[row].id;
}

tickflock_status check_replicated(const Catalogue& catalogue, std::uint32_t field) {
  if (field >= catalogue.sources.size()) return bad_argument("there is no field " + std::to_string(field));
  if (catalogue.sources[field].type == nullptr)
    return bad_argument("field " + std::to_string(field) + " is inside a compound; read that, and then its items");
  const Type& type = *catalogue.sources[field].type;
  if (type.replicated()) return TICKFLOCK_OK;
  return bad_argument(type.name + " is not a replicated component");
}

tickflock_status check_capacity(std::size_t capacity, std::size_t needed) {
  if (capacity >= needed) return TICKFLOCK_OK;
  return bad_argument("the array has room for " + std::to_string(capacity) + " items, and needs " +
                      std::to_string(needed));
}

tickflock_value compound_in_row(const tickflock_client& client, std::uint32_t row, std::uint32_t number,
                                detail::Word word) {
  tickflock_client::Compound& known = client.compounds[{row, number}];
  if (const std::string_view bytes = client.shown->texts.text(word); known.bytes != bytes) {
    known = {std::string(bytes)};
    known.value =
        known.store.add(client.catalogue, number, client.shown->tree(*client.catalogue.sources[number].field, word));
  }
  return known.value;
}

tickflock_value value_in_row(const tickflock_client& client, std::uint32_t row, std::uint32_t number) {
  const detail::ReplicaData& data = *client.shown;
  const auto& [type, field, place] = client.catalogue.sources[number];
  if (!data.has(row, *type)) return {.field = number, .number = no_number};
  const detail::Word word = data.words_of(row)[type->layout.first_word + place];
  if (field->type == Scalar::text) return text_value(number, data.texts.text(word));
  if (field->compound()) return compound_in_row(client, row, number, word);
  if (detail::is_real(*field)) return {.field = number, .present = 1, .number = data.number(*field, word)};
  return integer_value(number, field->type, detail::integer_of(*field, detail::to_value(word)));
}

/// Sets `out[row]` to `read(row)` for every row.
template <class Item, class Read>
tickflock_status read_rows(const tickflock_client& client, Item* out, std::size_t capacity, Read read) {
  const std::size_t rows = client.shown->rows.size();
  if (const tickflock_status status = check_capacity(out != nullptr ? capacity : 0, rows)) return status;
  for (std::uint32_t row = 0; row < rows; ++row) out[row] = read(row);
  return TICKFLOCK_OK;
}

std::vector<client::Tracks::Column> columns_named(const Schema& schema, const std::vector<std::string>& names,
                                                  std::string& problem) {
  std::vector<client::Tracks::Column> columns;
  problem.clear();
  for (const std::string& name : names) {
    const auto source = find_field(schema, name);
    if (!source || !source->type->replicated() || detail::has_bytes(*source->field)) {
      problem = "cannot interpolate " + name + ": " + schema.name() + " replicates no such number";
      return {};
    }
    columns.push_back({source->type, source->field});
  }
  return columns;
}

}  // namespace

const tickflock_replica* tickflock_get_replica(tickflock_client* client) {
  if (client == nullptr) return nullptr;
  const detail::ReplicaData& data = *client->shown;
  client->replica = {data.tick, data.whole ? 1 : 0, static_cast<std::uint32_t>(data.indices.size()),
                     static_cast<std::uint32_t>(data.rows.size())};
  return &client->replica;
}

int32_t tickflock_find_row(const tickflock_client* client, uint64_t id) {
  if (client == nullptr) return -1;
  const std::optional<std::uint32_t> row = client->shown->find({id});
  return row ? static_cast<std::int32_t>(*row) : -1;
}

const tickflock_entity* tickflock_get_entity(tickflock_client* client, uint32_t row) {
  if (client == nullptr || !is_in_use(*client->shown, row)) return nullptr;
  const detail::ReplicaData::Row& from = client->shown->rows[row];
  client->entity = {from.id.value, from.tick, from.present, Replica::Entity(*client->shown, row).server_id().value};
  return &client->entity;
}

tickflock_status tickflock_get_value(const tickflock_client* client, uint32_t row, uint32_t field,
                                     tickflock_value* value) {
  return guard({client, value}, [&]() -> tickflock_status {
    if (!is_in_use(*client->shown, row)) return bad_argument("row " + std::to_string(row) + " is not in use");
    if (const tickflock_status status = check_replicated(client->catalogue, field)) return status;
    *value = value_in_row(*client, row, field);
    return TICKFLOCK_OK;
  });
}

tickflock_status tickflock_read_ids(const tickflock_client* client, uint64_t* ids, size_t capacity) {
  return guard({client}, [&] {
    return read_rows(*client, ids, capacity, [&](std::uint32_t row) { return client->shown->rows[row].id.value; });
  });
}

tickflock_status tickflock_read_numbers(const tickflock_client* client, uint32_t field, double* numbers,
                                        size_t capacity) {
  return guard({client}, [&] {
    if (const tickflock_status status = check_replicated(client->catalogue, field)) return status;
    const Field& info = *client->catalogue.sources[field].field;
    if (detail::has_bytes(info)) return bad_argument(info.name + " is no number; use tickflock_read_values()");
    return read_rows(*client, numbers, capacity,
                     [&](std::uint32_t row) { return value_in_row(*client, row, field).number; });
  });
}

tickflock_status tickflock_read_values(const tickflock_client* client, uint32_t field, tickflock_value* values,
                                       size_t capacity) {
  return guard({client}, [&] {
    if (const tickflock_status status = check_replicated(client->catalogue, field)) return status;
    return read_rows(*client, values, capacity, [&](std::uint32_t row) { return value_in_row(*client, row, field); });
  });
}

tickflock_interpolator::tickflock_interpolator(tickflock_client& owner, std::vector<std::string> field_names)
    : client(owner),
      names(std::move(field_names)),
      tracks(owner.session.data, [this](const Schema& schema) { return columns_named(schema, names, problem); }) {}

tickflock_status tickflock_create_interpolator(tickflock_client* client, const char* const* fields, size_t field_count,
                                               tickflock_interpolator** interpolator) {
  return guard({client, static_cast<const void*>(fields), static_cast<const void*>(interpolator)},
               [&]() -> tickflock_status {
                 if (client->scene)
                   return fail(TICKFLOCK_WRONG_STATE, "a scene is interpolated already; read its values");
                 const std::span names(fields, field_count);
                 if (names.size() > detail::max_replicated_fields || std::ranges::count(names, nullptr) != 0)
                   return bad_argument("an interpolator takes up to 256 names, and none may be NULL");
                 tickflock_interpolator& made =
                     client->interpolators.emplace_back(*client, std::vector<std::string>(names.begin(), names.end()));
                 const tickflock_status status = status_of(TICKFLOCK_BAD_ARGUMENT, made.problem);
                 *interpolator = status == TICKFLOCK_OK ? &made : nullptr;
                 if (status != TICKFLOCK_OK) {
                   client->interpolators.pop_back();
                   return status;
                 }
                 // The handler goes last again, so that it finds the new tracks up to date.
                 return tickflock_listen(client, client->kinds, client->handler, client->user);
               });
}

tickflock_status tickflock_destroy_interpolator(tickflock_interpolator* interpolator) {
  if (interpolator != nullptr)
    interpolator->client.interpolators.remove_if(
        [&](const tickflock_interpolator& one) { return &one == interpolator; });
  return TICKFLOCK_OK;
}

double tickflock_tick_to_draw(tickflock_client* client, double now) {
  const std::optional<Time> time = time_of(now);
  if (client == nullptr || !time) return no_number;
  detail::ReplicaData& data = client->session.data;
  return data.tick_to_draw(*time);
}

tickflock_status tickflock_interpolate(const tickflock_interpolator* interpolator, double tick, double* numbers,
                                       size_t capacity) {
  return guard({interpolator}, [&]() -> tickflock_status {
    if (!interpolator->problem.empty()) return bad_argument(interpolator->problem);
    const std::size_t rows = interpolator->client.session.data.rows.size();
    const std::size_t width = interpolator->names.size();
    if (const tickflock_status status = check_capacity(numbers != nullptr ? capacity : 0, rows * width)) return status;
    for (std::uint32_t row = 0; row < rows; ++row) {
      const std::span values(numbers + (row * width), width);
      if (interpolator->tracks.follows(row)) {
        interpolator->tracks.read(row, tick, 0, values);
      } else {
        std::ranges::fill(values, no_number);
      }
    }
    return TICKFLOCK_OK;
  });
}
