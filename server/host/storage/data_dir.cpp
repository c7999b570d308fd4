#include "server/host/storage/data_dir.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "protocol/base/text.hpp"
#include "server/host/room/failure.hpp"
#include "server/host/storage/folder.hpp"
#include "server/host/storage/save_format.hpp"

namespace tickflock::storage {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view save_extension = ".save";
constexpr char to_small = 'a' - 'A';

fs::path made(const fs::path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) throw std::system_error(error, "cannot make the folder " + path.string());
  return path;
}

std::string room_of(const std::string& stem) {
  std::string room;
  for (const char letter : stem) {
    if (room.ends_with('+') && letter >= 'a' && letter <= 'z') {
      room.back() = static_cast<char>(letter - to_small);
    } else {
      room += letter;
    }
  }
  return room;
}

}  // namespace

DataDir::DataDir(const fs::path& path) : path_(made(path)) { take_again(); }

void DataDir::take_again() {
  auto folder = std::make_shared<const File>(path_, O_RDONLY | O_DIRECTORY);
  if (!folder->lock()) throw std::runtime_error(path_.string() + ": the folder is in use by another server");
  if (access(path_.c_str(), W_OK | X_OK) != 0) fail_on("cannot write in", path_);
  folder_ = std::move(folder);
}

fs::path DataDir::save_file(const std::string& room) const {
  std::string name;
  for (const char letter : room) {
    const bool capital = letter >= 'A' && letter <= 'Z';
    if (capital) name += '+';
    name += capital ? static_cast<char>(letter + to_small) : letter;
  }
  return path_ / name.append(save_extension);
}

std::vector<std::string> DataDir::rooms() const {
  std::vector<std::string> names;
  for (const fs::path& file : fs::directory_iterator(path_)) {
    if (file.extension() != save_extension || file.filename().string().starts_with('.')) continue;
    const std::string& room = names.emplace_back(room_of(file.stem()));
    if (!protocol::is_room_name(room) || save_file(room).filename() != file.filename()) {
      throw std::runtime_error(
          protocol::printable(file.string(), 4096) +
          ": a save's name is its room's, in small letters, digits, - and _; move it out of the folder");
    }
  }
  std::ranges::sort(names);
  return names;
}

void DataDir::store_identity(const std::string& pem) const {
  const std::string name = identity_file().filename();
  const std::string draft = name + std::string(unfinished_extension);
  const File out(*folder_, draft, O_WRONLY | O_CREAT | O_TRUNC);
  try {
    out.write(write_identity(pem));
    out.sync();
    folder_->rename(draft, name);
  } catch (...) {
    // The first error names the cause, so a second one is dropped.
    static_cast<void>(host::failure_of([&] { static_cast<void>(folder_->remove(draft)); }));
    throw;
  }
  folder_->sync();
}

void DataDir::remove_leftovers() const {
  for (const fs::path& file : fs::directory_iterator(path_)) {
    if (file.extension() == unfinished_extension && file.stem().extension() == save_extension) unlink(file.c_str());
  }
}

}  // namespace tickflock::storage
