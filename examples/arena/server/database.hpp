#pragma once

#include <sqlite3.h>

#include <arena.hpp>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace arena {

/// Each account's wins, in a SQLite file that it makes when it is first asked. One thread at a time uses it.
class Database {
 public:
  std::string file = "arena.sqlite";

  /// A win is stored under its job's key, so a job that is run again after a crash counts once.
  Wins count_wins(const CountWins& request, const std::string& job_key) {
    if (!connection_) open();
    if (request.won) run("INSERT OR IGNORE INTO wins (job, account) VALUES (?, ?)", {job_key, request.account});
    return {static_cast<std::uint32_t>(run("SELECT count(*) FROM wins WHERE account = ?", {request.account}))};
  }

 private:
  static constexpr int lock_patience_ms = 5000;

  void open() {
    sqlite3* opened = nullptr;
    const int status = sqlite3_open(file.c_str(), &opened);
    connection_.reset(opened);
    check(status == SQLITE_OK);
    sqlite3_busy_timeout(opened, lock_patience_ms);
    run("CREATE TABLE IF NOT EXISTS wins (job TEXT PRIMARY KEY, account TEXT NOT NULL)");
    run("CREATE INDEX IF NOT EXISTS wins_by_account ON wins (account)");
  }

  /// Gives the first number of the answer, or 0 if it has none.
  std::int64_t run(const char* sql, const std::vector<std::string>& values = {}) {
    sqlite3_stmt* prepared = nullptr;
    check(sqlite3_prepare_v2(connection_.get(), sql, -1, &prepared, nullptr) == SQLITE_OK);
    const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> statement(prepared, sqlite3_finalize);
    for (int place = 1; const std::string& value : values)
      sqlite3_bind_text(prepared, place++, value.data(), static_cast<int>(value.size()), nullptr);
    const int status = sqlite3_step(prepared);
    check(status == SQLITE_ROW || status == SQLITE_DONE);
    return status == SQLITE_ROW ? sqlite3_column_int64(prepared, 0) : 0;
  }

  /// After a failure, the next job opens the file afresh.
  void check(bool worked) {
    if (worked) return;
    const std::string error = file + ": " + sqlite3_errmsg(connection_.get());
    connection_.reset();
    throw std::runtime_error(error);
  }

  std::unique_ptr<sqlite3, decltype(&sqlite3_close_v2)> connection_{nullptr, sqlite3_close_v2};
};

}  // namespace arena
