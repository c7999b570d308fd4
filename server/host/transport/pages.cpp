#include "server/host/transport/pages.hpp"

#include <algorithm>
#include <map>

#include "server/os/text_file.hpp"

namespace tickflock::host {
namespace {

const char* content_type_of(std::string_view name) {
  static const std::map<std::string_view, const char*> types{{".html", "text/html; charset=utf-8"},
                                                             {".js", "text/javascript; charset=utf-8"},
                                                             {".mjs", "text/javascript; charset=utf-8"},
                                                             {".css", "text/css; charset=utf-8"},
                                                             {".svg", "image/svg+xml"},
                                                             {".png", "image/png"},
                                                             {".jpg", "image/jpeg"},
                                                             {".jpeg", "image/jpeg"},
                                                             {".webp", "image/webp"},
                                                             {".txt", "text/plain; charset=utf-8"},
                                                             {".json", "application/json"},
                                                             {".wasm", "application/wasm"}};
  const auto type = types.find(os::lower_case(name.substr(std::min(name.size(), name.rfind('.')))));
  return type == types.end() ? "application/octet-stream" : type->second;
}

}  // namespace

std::optional<HttpResponse> serve_page(Page page, const HttpRequest& request, std::string_view policy) {
  std::string name = request.file_path().erase(0, 1);
  if (name.empty() || name.ends_with('/')) name += "index.html";
  const auto file = std::ranges::find(page, name, &PageFile::name);
  if (file == page.end()) return std::nullopt;

  const bool compressed = request.takes_gzip && !file->gzipped.empty();
  HttpResponse response{200, std::string(compressed ? file->gzipped : file->bytes), content_type_of(name), {}};
  if (compressed) response.headers.emplace_back("Content-Encoding", "gzip");
  if (!file->gzipped.empty()) response.headers.emplace_back("Vary", "Accept-Encoding");
  if (!policy.empty()) response.headers.emplace_back("Content-Security-Policy", policy);
  return response;
}

}  // namespace tickflock::host
