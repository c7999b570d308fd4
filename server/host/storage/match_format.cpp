#include "server/host/storage/match_format.hpp"

#include "protocol/wire/pairs.hpp"

namespace tickflock::storage {
namespace {

constexpr std::size_t job_overhead_bytes = 96;

}  // namespace

std::size_t stored_size(const detail::MatchState& match) {
  std::size_t bytes = match.revision == 0 ? 0 : 4 * detail::max_listing_bytes;
  for (const auto& [id, job] : match.jobs) bytes += job_overhead_bytes + job.request.size();
  return bytes;
}

flatbuffers::Offset<stored::Match> write_match(Builder& builder, const detail::MatchState& match) {
  if (match.revision == 0) return 0;
  std::vector<flatbuffers::Offset<stored::Job>> jobs;
  for (const auto& [id, job] : match.jobs) {
    const auto request =
        stored::CreatePart(builder, static_cast<std::uint16_t>(job.type), put_bytes(builder, job.request));
    jobs.push_back(stored::CreateJob(builder, id, job.player, request, job.epoch));
  }
  const auto listing = protocol::put_pairs(builder, match.listing);
  return stored::CreateMatch(builder, match.capacity, match.locked, match.running, listing, match.last_job,
                             builder.CreateVector(jobs));
}

detail::MatchState read_match(const stored::Match& from, const Translation& translation) {
  require(protocol::text_bytes(from.listing()) <= detail::max_listing_bytes, "its listing is too long");
  detail::MatchState match{.revision = 1,
                           .capacity = from.capacity(),
                           .locked = from.locked(),
                           .running = from.running(),
                           .listing = protocol::read_pairs(from.listing()),
                           .last_job = from.last_job(),
                           .jobs = {}};
  for (const stored::Job* job : *from.jobs()) {
    require(job->id() != 0 && job->id() <= match.last_job && !match.jobs.contains(job->id()),
            "a job has an impossible id");
    const Type& stored = translation.stored_type(job->request()->type(), Role::job);
    const Type* own = translation.place(stored);
    if (own == nullptr) continue;
    match.jobs[job->id()] = {job->player(), translation.own().index_of(*own),
                             Translation::table(stored, *own, protocol::bytes_of(job->request()->bytes())),
                             job->epoch()};
  }
  return match;
}

flatbuffers::Offset<stored::Values> write_options(Builder& builder, Bytes table) {
  return table.empty() ? 0 : stored::CreateValues(builder, put_bytes(builder, table));
}

Buffer read_options(const stored::Values* from, Role role, const Translation& translation) {
  if (from == nullptr) return {};
  const Type* stored = detail::options_type(translation.stored(), role);
  require(stored != nullptr, "it has options that its schema lacks");
  const Type* own = translation.place(*stored);
  return own != nullptr ? Translation::table(*stored, *own, protocol::bytes_of(from->bytes())) : Buffer();
}

}  // namespace tickflock::storage
