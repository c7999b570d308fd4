#pragma once

#include <optional>
#include <string_view>
#include <tickflock/page.hpp>

#include "server/host/transport/http.hpp"

namespace tickflock::host {

/// The page's file that the request names, compressed if the browser takes that. `policy` is its
/// Content-Security-Policy; an empty one sends no such header.
std::optional<HttpResponse> serve_page(Page page, const HttpRequest& request, std::string_view policy);

}  // namespace tickflock::host
