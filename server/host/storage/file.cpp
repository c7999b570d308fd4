#include "server/host/storage/file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <system_error>

namespace tickflock::storage {
namespace {

int open_in(int folder, const std::string& name, int flags, const std::string& shown) {
  const int descriptor = openat(folder, name.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (descriptor < 0) fail_on((flags & O_CREAT) != 0 ? "cannot create" : "cannot open", shown);
  return descriptor;
}

}  // namespace

void fail_on(std::string_view what, const std::string& path) {
  const int code = errno;
  throw std::system_error(code, std::generic_category(), std::string(what) + " " + path);
}

File::File(std::string path, int flags) : path_(std::move(path)), descriptor_(open_in(AT_FDCWD, path_, flags, path_)) {}

File::File(const File& folder, const std::string& name, int flags)
    : path_(folder.path_of(name)), descriptor_(open_in(folder.descriptor_, name, flags, path_)) {}

File::~File() { close(descriptor_); }

void File::write(Bytes bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail_on("cannot write", path_);
    if (written > 0) bytes = bytes.subspan(static_cast<std::size_t>(written));
  }
}

std::uint64_t File::go_to_end() const {
  const off_t size = lseek(descriptor_, 0, SEEK_END);
  if (size < 0) fail_on("cannot write", path_);
  return static_cast<std::uint64_t>(size);
}

void File::sync() const {
  if (fdatasync(descriptor_) != 0 && errno != EINVAL) fail_on("cannot write", path_);
}

bool File::lock() const {
  if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return true;
  if (errno != EWOULDBLOCK) fail_on("cannot lock", path_);
  return false;
}

bool File::in_place() const {
  struct stat held{};
  struct stat named{};
  return fstat(descriptor_, &held) == 0 && stat(path_.c_str(), &named) == 0 && held.st_dev == named.st_dev &&
         held.st_ino == named.st_ino;
}

std::string File::path_of(const std::string& name) const {
  return fmt::format("{}{}{}", path_, path_.ends_with('/') ? "" : "/", name);
}

void File::rename(const std::string& name, const std::string& new_name) const {
  if (renameat(descriptor_, name.c_str(), descriptor_, new_name.c_str()) != 0)
    fail_on("cannot replace", path_of(new_name));
}

bool File::remove(const std::string& name) const {
  if (unlinkat(descriptor_, name.c_str(), 0) == 0) return true;
  if (errno != ENOENT) fail_on("cannot delete", path_of(name));
  return false;
}

}  // namespace tickflock::storage
