#include <stdexcept>
#include <tickflock/room_control.hpp>

#include "protocol/base/text.hpp"
#include "protocol/wire/constants.hpp"
#include "protocol/wire/pairs.hpp"

namespace tickflock {

void RoomControl::send_to_room(const std::vector<PlayerId>& players, const NextRoom& next) {
  const auto refuse = [](std::string_view why) {
    throw std::invalid_argument("cannot send players to another room: " + std::string(why));
  };
  if (!next.room.empty() && !protocol::is_room_name(next.room)) refuse(protocol::room_name_rule);
  if (!next.room.empty() && next.is_private) refuse("a private room gets a code, so give it no name");
  if (players.size() > protocol::max_party_size)
    refuse("at most " + std::to_string(protocol::max_party_size) + " go together");
  stage_.outbox.send_on(players, next);
}

void RoomControl::set_listing(TextMap listing) {
  if (listing.size() > detail::max_listing_entries || protocol::text_bytes(listing) > detail::max_listing_bytes) {
    throw std::length_error("cannot set the listing: it may have " + std::to_string(detail::max_listing_entries) +
                            " entries, in " + std::to_string(detail::max_listing_bytes) + " bytes");
  }
  if (listing != stage_.match.listing) change().listing = std::move(listing);
}

void RoomControl::set_match_running(bool running) {
  if (running == stage_.match.running) return;
  change().running = running;
  if (running) ++stage_.match.matches_begun;
}

Bytes RoomControl::options_table() const {
  if (stage_.options.empty())
    throw std::logic_error("a client is not told its room's options; put those that it needs in a component");
  return stage_.options;
}

void detail::check_job_table(const Type& type, Bytes table) {
  const std::string why = table.size() > max_job_bytes ? "it has over " + std::to_string(max_job_bytes) + " bytes"
                                                       : why_unreadable(type, table);
  if (!why.empty()) throw std::length_error("this " + type.name + " is too large for a job: " + why);
}

JobId RoomControl::add_job(const Type& type, detail::PendingJob job) {
  detail::check_job_table(type, job.request);
  detail::MatchState& match = change();
  match.jobs.emplace(++match.last_job, std::move(job));
  return match.last_job;
}

}  // namespace tickflock
