#pragma once

#include <span>
#include <string_view>

namespace tickflock {

struct PageFile {
  std::string_view name, bytes;
  /// The same as a gzip file, for browsers that take it. It may be empty.
  std::string_view gzipped = {};
};

/// A web page and its files, compiled into the program by tickflock_embed_page(). "index.html" is served at /.
using Page = std::span<const PageFile>;

}  // namespace tickflock
