#include "tests/support/memory_folder.hpp"

#include <algorithm>
#include <stdexcept>

namespace tickflock::testing {
namespace {

constexpr std::size_t sector_bytes = 512;

std::string_view share_of(std::string_view bytes, double share) {
  return bytes.substr(0, static_cast<std::size_t>(static_cast<double>(bytes.size()) * share));
}

}  // namespace

void MemoryFolder::operate(const std::string& verb, const std::string& name,
                           const std::function<void(double)>& effect) {
  if (is_broken) throw std::runtime_error("cannot " + verb + " " + name + ": the disk is broken");
  const bool is_draft = name.ends_with(storage::unfinished_extension);
  const Outcome outcome = on_operation(verb + (name.empty() ? "" : is_draft ? " the draft" : " the save"));
  if (outcome == Outcome::done && !is_broken) return effect(1);
  if (outcome == Outcome::fails && random_.chance(0.8)) effect(random_.chance(0.4) ? 1 : random_.between(0, 1));
  throw std::runtime_error("cannot " + verb + " " + name + ": the disk failed");
}

std::shared_ptr<MemoryFolder::File> MemoryFolder::find(const std::string& name) const {
  const auto found = names_.find(name);
  if (found == names_.end()) throw std::runtime_error("cannot open " + name + ": there is no such file");
  return found->second;
}

void MemoryFolder::create(const std::string& name, std::span<const Bytes> pieces) {
  std::string bytes;
  for (const Bytes piece : pieces) bytes.append(piece.begin(), piece.end());
  bytes_written += bytes.size();
  operate("create", name,
          [&](double share) { names_[name] = std::make_shared<File>(File{std::string(share_of(bytes, share))}); });
}

void MemoryFolder::append(const std::string& name, std::uint64_t size, Bytes bytes) {
  const std::shared_ptr<File> file = find(name);
  if (file->bytes.size() != size) throw std::runtime_error(name + ": another program has changed it");
  bytes_written += bytes.size();
  operate("append to", name,
          [&](double share) { file->bytes += share_of(std::string(bytes.begin(), bytes.end()), share); });
}

void MemoryFolder::flush(const std::string& name, std::uint64_t /*size*/) {
  const std::shared_ptr<File> file = find(name);
  operate("flush", name, [&, size = file->bytes.size()](double share) {
    if (share == 1) file->flushed = std::max(file->flushed, size);
  });
}

void MemoryFolder::rename(const std::string& name, const std::string& new_name) {
  operate("rename", name, [&](double share) {
    if (share < 1) return;
    names_[new_name] = find(name);
    names_.erase(name);
  });
}

bool MemoryFolder::remove(const std::string& name) {
  bool was_there = false;
  operate("remove", name, [&](double share) { was_there = share == 1 && names_.erase(name) != 0; });
  return was_there;
}

void MemoryFolder::flush_names() {
  operate("flush the names", "", [&, names = names_](double share) {
    if (share == 1) flushed_names_ = names;
  });
}

std::optional<std::string> MemoryFolder::contents(const std::string& name) const {
  return names_.contains(name) ? std::optional(find(name)->bytes) : std::nullopt;
}

std::optional<std::string> MemoryFolder::contents_after_power_loss(const std::string& name) {
  const Names& names = random_.chance(0.5) ? names_ : flushed_names_;
  if (!names.contains(name)) return std::nullopt;
  const File& file = *names.at(name);
  const auto unflushed = static_cast<std::uint32_t>(file.bytes.size() - file.flushed);
  std::string bytes = file.bytes.substr(0, file.flushed + (random_.chance(0.3) ? 0 : random_.below(unflushed + 1)));
  for (std::size_t sector = file.flushed / sector_bytes; sector * sector_bytes < bytes.size(); ++sector) {
    const std::size_t first = std::max(file.flushed, sector * sector_bytes);
    const std::size_t count = std::min(bytes.size(), (sector + 1) * sector_bytes) - first;
    if (random_.chance(0.2)) bytes.replace(first, count, count, '\0');
  }
  return bytes;
}

void MemoryFolder::reset(const std::string& name, const std::optional<std::string>& contents) {
  names_.clear();
  if (contents) names_[name] = std::make_shared<File>(File{*contents, contents->size()});
  flushed_names_ = names_;
}

std::size_t MemoryFolder::bytes() const {
  std::size_t sum = 0;
  for (const auto& [name, file] : names_) sum += file->bytes.size();
  return sum;
}

}  // namespace tickflock::testing
