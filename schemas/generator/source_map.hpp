#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace tickflock::generator {

/// Where each name of a schema is written. flatc's description of a schema has no lines, so this reads the text again.
/// That text has passed flatc.
class SourceMap {
 public:
  struct Entry {
    /// As "file:line".
    std::string place;
    /// It is in the game's own file, and not in one that is included.
    bool is_in_root = false;
    /// For a field: its default, as it is written.
    std::string default_text;
  };

  explicit SourceMap(const std::filesystem::path& root);

  /// Of a definition by its full name, or of one of its members. What is unknown gives the nearest that is known.
  [[nodiscard]] const Entry& find(const std::string& definition, const std::string& member = "") const;
  /// Of the line that first opens this namespace.
  [[nodiscard]] const Entry& find_namespace(const std::string& name) const { return find("namespace " + name); }
  /// The last that the game's own file opens; empty if it opens none.
  [[nodiscard]] const std::string& root_namespace() const { return root_namespace_; }
  [[nodiscard]] const Entry& start() const { return start_; }
  /// Whether a file other than the engine's has `attribute "name";`.
  [[nodiscard]] bool declares_attribute(const std::string& name) const { return attributes_.contains(name); }

 private:
  struct Token {
    std::string text;
    std::size_t line;
  };

  static std::vector<Token> tokens_of(const std::string& text);
  void read_file(const std::filesystem::path& path);
  void read_included(const std::filesystem::path& from, const std::string& name);
  /// From the definition's name to its closing brace. Returns where that is.
  std::size_t read_definition(const std::filesystem::path& path, const std::vector<Token>& tokens, std::size_t at,
                              const std::string& name);
  Entry& add(const std::string& definition, const std::string& member, const std::filesystem::path& path,
             const Token& token);

  std::filesystem::path root_;
  Entry start_;
  std::string root_namespace_;
  std::set<std::filesystem::path> files_;
  std::set<std::string> attributes_;
  std::map<std::pair<std::string, std::string>, Entry> entries_;
};

}  // namespace tickflock::generator
