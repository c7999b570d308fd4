#include "server/host/storage/file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <system_error>

namespace tickflock::storage {
namespace {

int open_in(int folder, const std::filesystem::path& name, int flags, const std::filesystem::path& shown) {
  const int descriptor = openat(folder, name.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (descriptor < 0) fail_on((flags & O_CREAT) != 0 ? "cannot create" : "cannot open", shown);
  return descriptor;
}

}  // namespace

void fail_on(std::string_view what, const std::filesystem::path& path) {
  const int code = errno;
  throw std::system_error(code, std::generic_category(), std::string(what) + " " + path.string());
}

File::File(std::filesystem::path path, int flags)
    : path_(std::move(path)), descriptor_(open_in(AT_FDCWD, path_, flags, path_)) {}

File::File(const File& folder, const std::filesystem::path& name, int flags)
    : path_(folder.path_ / name), descriptor_(open_in(folder.descriptor_, name, flags, path_)) {}

File::~File() { close(descriptor_); }

void File::write(Bytes bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail_on("cannot write", path_);
    if (written > 0) bytes = bytes.subspan(static_cast<std::size_t>(written));
  }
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

void File::rename(const std::filesystem::path& name, const std::filesystem::path& new_name) const {
  if (renameat(descriptor_, name.c_str(), descriptor_, new_name.c_str()) != 0)
    fail_on("cannot replace", path_ / new_name);
}

bool File::remove(const std::filesystem::path& name) const {
  if (unlinkat(descriptor_, name.c_str(), 0) == 0) return true;
  if (errno != ENOENT) fail_on("cannot delete", path_ / name);
  return false;
}

}  // namespace tickflock::storage
