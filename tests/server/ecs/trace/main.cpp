// tickflock-ecs-trace FILE_OR_FOLDER...: prints the first difference from Entitas in each trace.
#include <filesystem>
#include <fstream>
#include <iostream>
#include <span>

#include "machine.hpp"

namespace {

namespace fs = std::filesystem;

struct Line {
  std::size_t number;
  std::string text;
};

std::vector<Line> read_lines(std::istream& in) {
  std::vector<Line> lines;
  std::size_t number = 0;
  for (std::string text; std::getline(in, text);) {
    if (++number == 1 && text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
    text.erase(text.find_last_not_of(" \t\r") + 1);
    if (!text.empty() && text[0] != '#') lines.push_back({number, text});
  }
  return lines;
}

/// Empty if there is none.
std::string first_difference(const fs::path& path) {
  std::ifstream file(path);
  const std::vector<Line> lines = read_lines(file);
  if (lines.empty()) return file.is_open() ? " it has no operations" : " it cannot be read";
  trace::Machine machine;
  for (auto next = lines.begin(); next != lines.end();) {
    const Line& operation = *next++;
    const std::string where = std::to_string(operation.number) + ": " + operation.text + ": ";
    trace::Words printed;
    try {
      printed = machine.perform(operation.text);
    } catch (const std::exception& error) {
      return where + "not a valid operation (" + error.what() + ")";
    }
    for (std::size_t at = 0;; ++at, ++next) {
      const bool expects = next != lines.end() && next->text.starts_with("= ");
      if (!expects && at == printed.size()) break;
      const std::string expected = expects ? '"' + next->text.substr(2) + '"' : "nothing more";
      const std::string got = at < printed.size() ? '"' + printed[at] + '"' : "nothing more";
      if (expected != got) return std::string(where).append("expected ").append(expected).append(", got ").append(got);
    }
  }
  return {};
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<fs::path> files;
  for (const fs::path path : std::span(argv, static_cast<std::size_t>(argc)).subspan(1)) {
    std::error_code error;
    if (!fs::is_directory(path, error)) {
      files.push_back(path);
      continue;
    }
    for (const auto& entry : fs::recursive_directory_iterator(path, error)) {
      if (entry.path().extension() == ".trace") files.push_back(entry.path());
    }
  }
  if (files.empty()) {
    std::cerr << "usage: tickflock-ecs-trace FILE_OR_FOLDER..., with at least one .trace file among them\n";
    return 2;
  }
  std::ranges::sort(files);
  std::size_t failed = 0;
  for (const fs::path& file : files) {
    const std::string difference = first_difference(file);
    if (difference.empty()) continue;
    ++failed;
    std::cout << file.string() << ":" << difference << "\n";
  }
  std::cout << files.size() - failed << " passed, " << failed << " failed\n";
  return failed == 0 ? 0 : 1;
}
