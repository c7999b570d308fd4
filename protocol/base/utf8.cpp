#include <boost/locale/utf.hpp>
#include <tickflock/detail/utf8.hpp>

namespace tickflock::detail {

bool is_utf8(std::string_view text) {
  namespace utf = boost::locale::utf;
  for (const char* next = text.data(); next != text.data() + text.size();) {
    if (!utf::is_valid_codepoint(utf::utf_traits<char>::decode(next, text.data() + text.size()))) return false;
  }
  return true;
}

}  // namespace tickflock::detail
