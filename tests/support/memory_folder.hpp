#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <tickflock/random.hpp>

#include "server/host/storage/folder.hpp"

namespace tickflock::testing {

/// A disk in memory, which knows what has been flushed.
class MemoryFolder final : public storage::Folder {
 public:
  /// What an operation comes to. One that fails may be done in part, or wholly.
  enum class Outcome : std::uint8_t { done, fails };

  explicit MemoryFolder(std::uint64_t seed) : random_(seed) {}

  void create(const std::string& name, std::span<const Bytes> pieces) override;
  void append(const std::string& name, std::uint64_t size, Bytes bytes) override;
  void flush(const std::string& name, std::uint64_t size) override;
  void rename(const std::string& name, const std::string& new_name) override;
  bool remove(const std::string& name) override;
  void flush_names() override;

  /// Nothing if there is no such file.
  [[nodiscard]] std::optional<std::string> contents(const std::string& name) const;
  /// One of the things that a loss of power could make of that: any end that was not flushed is cut anywhere, and may
  /// have sectors of zeros.
  [[nodiscard]] std::optional<std::string> contents_after_power_loss(const std::string& name);
  /// In place of all its files, as after a loss of power.
  void reset(const std::string& name, const std::optional<std::string>& contents);
  [[nodiscard]] std::size_t bytes() const;

  /// Is called as each operation is under way, with such a name as "append to the draft".
  std::function<Outcome(const std::string& operation)> on_operation = [](const std::string&) { return Outcome::done; };
  /// Every operation fails, and does nothing.
  bool is_broken = false;
  std::size_t bytes_written = 0;

 private:
  struct File {
    std::string bytes;
    std::size_t flushed = 0;
  };
  using Names = std::map<std::string, std::shared_ptr<File>>;

  /// `effect` is told how much of its work to do, from 0 to 1.
  void operate(const std::string& verb, const std::string& name, const std::function<void(double)>& effect);
  [[nodiscard]] std::shared_ptr<File> find(const std::string& name) const;

  Random random_;
  Names names_, flushed_names_;
};

}  // namespace tickflock::testing
