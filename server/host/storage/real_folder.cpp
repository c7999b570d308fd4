#include "server/host/storage/real_folder.hpp"

#include <fcntl.h>

namespace tickflock::storage {
namespace {

void require_own(const File& file, bool has_its_size) {
  if (!has_its_size) throw std::runtime_error(file.path() + ": another program has changed it");
}

}  // namespace

void RealFolder::create(const std::string& name, std::span<const Bytes> pieces) {
  const DiskWatch::Wait wait(disk_, folder_->path_of(name));
  const File file(*folder_, name, O_WRONLY | O_CREAT | O_TRUNC);
  for (const Bytes piece : pieces) file.write(piece);
}

void RealFolder::append(const std::string& name, std::uint64_t size, Bytes bytes) {
  const DiskWatch::Wait wait(disk_, folder_->path_of(name));
  const File file(*folder_, name, O_WRONLY);
  require_own(file, file.go_to_end() == size);
  file.write(bytes);
}

void RealFolder::flush(const std::string& name, std::uint64_t size) {
  const DiskWatch::Wait wait(disk_, folder_->path_of(name));
  const File file(*folder_, name, O_WRONLY);
  require_own(file, file.go_to_end() >= size);
  file.sync();
}

void RealFolder::rename(const std::string& name, const std::string& new_name) {
  const DiskWatch::Wait wait(disk_, folder_->path_of(new_name));
  folder_->rename(name, new_name);
  on_new_names_();
}

bool RealFolder::remove(const std::string& name) {
  const DiskWatch::Wait wait(disk_, folder_->path_of(name));
  const bool was_there = folder_->remove(name);
  on_new_names_();
  return was_there;
}

void RealFolder::flush_names() {
  const DiskWatch::Wait wait(disk_, folder_->path());
  folder_->sync();
}

}  // namespace tickflock::storage
