#include "source_map.hpp"

#include <flatbuffers/util.h>

#include <algorithm>

namespace tickflock::generator {
namespace {

bool is_in_word(char letter) { return flatbuffers::is_alnum(letter) || letter == '_' || letter == '.'; }

/// Where the token or the comment that begins at `start` ends.
std::size_t end_of_token(std::string_view text, std::size_t start) {
  const std::string_view rest = text.substr(start);
  if (rest.starts_with("//")) return std::min(text.find_first_of("\r\n", start), text.size());
  if (rest.starts_with("/*")) return std::min(text.find("*/", start + 2), text.size() - 2) + 2;
  std::size_t end = start + 1;
  if (rest[0] == '"' || rest[0] == '\'') {
    while (end < text.size() && text[end] != rest[0]) end += text[end] == '\\' ? 2U : 1U;
    return std::min(end + 1, text.size());
  }
  while (is_in_word(rest[0]) && end < text.size() && is_in_word(text[end])) ++end;
  return end;
}

std::string unquoted(const std::string& text) {
  return text.size() >= 2 && (text[0] == '"' || text[0] == '\'') ? text.substr(1, text.size() - 2) : text;
}

}  // namespace

SourceMap::SourceMap(const std::filesystem::path& root) : root_(root), start_{root.string() + ":1", true} {
  read_file(root);
}

const SourceMap::Entry& SourceMap::find(const std::string& definition, const std::string& member) const {
  auto found = entries_.find({definition, member});
  if (found == entries_.end()) found = entries_.find({definition, ""});
  return found != entries_.end() ? found->second : start_;
}

std::vector<SourceMap::Token> SourceMap::tokens_of(const std::string& text) {
  std::vector<Token> tokens;
  std::size_t line = 1;
  for (std::size_t start = 0; start < text.size();) {
    const std::string token = text.substr(start, end_of_token(text, start) - start);
    const bool is_visible = token[0] > ' ' && token[0] <= '~';
    if (is_visible && token[0] != '/') tokens.push_back({token, line});
    line += static_cast<std::size_t>(std::ranges::count(token, '\n'));
    start += token.size();
  }
  return tokens;
}

SourceMap::Entry& SourceMap::add(const std::string& definition, const std::string& member,
                                 const std::filesystem::path& path, const Token& token) {
  const Entry entry{path.string() + ":" + std::to_string(token.line), path == root_};
  return entries_.emplace(std::pair(definition, member), entry).first->second;
}

// In the folders where flatc looks. The engine's own file is elsewhere, and defines nothing.
void SourceMap::read_included(const std::filesystem::path& from, const std::string& name) {
  for (const std::filesystem::path& folder : {from.parent_path(), root_.parent_path(), std::filesystem::path()}) {
    if (std::filesystem::is_regular_file(folder / name)) return read_file((folder / name).lexically_normal());
  }
}

void SourceMap::read_file(const std::filesystem::path& path) {
  std::string text;
  if (!flatbuffers::LoadFile(path.string().c_str(), true, &text) ||
      !files_.insert(std::filesystem::canonical(path)).second) {
    return;
  }
  const std::vector<Token> tokens = tokens_of(text);
  std::string space;
  for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
    const std::string& word = tokens[at].text;
    if (word == "include") {
      read_included(path, unquoted(tokens[++at].text));
    } else if (word == "attribute" && path.filename() != "tickflock.fbs") {
      attributes_.insert(unquoted(tokens[++at].text));
    } else if (word == "namespace") {
      for (space.clear(); at + 1 < tokens.size() && tokens[at + 1].text != ";";) space += tokens[++at].text;
      add("namespace " + space, "", path, tokens[at]);
      if (path == root_) root_namespace_ = space;
    } else if (word == "table" || word == "struct" || word == "enum" || word == "union") {
      at = read_definition(path, tokens, at + 1, (space.empty() ? "" : space + ".") + tokens[at + 1].text);
    }
  }
}

std::size_t SourceMap::read_definition(const std::filesystem::path& path, const std::vector<Token>& tokens,
                                       std::size_t at, const std::string& name) {
  add(name, "", path, tokens[at]);
  while (at < tokens.size() && tokens[at].text != "{") ++at;
  Entry* member = nullptr;
  bool is_in_attributes = false;
  for (++at; at < tokens.size() && tokens[at].text != "}"; ++at) {
    const std::string& before = tokens[at - 1].text;
    is_in_attributes = before == "(" || (is_in_attributes && before != ")");
    if (is_in_attributes) continue;
    if (before == "{" || before == ";" || before == ",") member = &add(name, tokens[at].text, path, tokens[at]);
    const bool begins_default = before == "=" || before == "+";
    if (begins_default && member != nullptr) member->default_text = unquoted(tokens[at].text);
  }
  return at;
}

}  // namespace tickflock::generator
