#include "client-sim/native/host_lookup.hpp"

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/udp.hpp>
#include <stdexcept>
#include <thread>

#include "protocol/base/text.hpp"

namespace tickflock::client {
namespace {

constexpr auto min_lookup_interval = std::chrono::seconds(1);

HostLookup::Addresses look_up(const std::string& host, boost::system::error_code& error) {
  boost::asio::io_context io;
  HostLookup::Addresses found;
  for (const auto& entry : boost::asio::ip::udp::resolver(io).resolve(host, "", error))
    found.push_back(entry.endpoint().address());
  return found;
}

}  // namespace

HostLookup::HostLookup(std::string host) : host_(std::move(host)) {
  boost::system::error_code error;
  addresses_ = look_up(host_, error);
  if (addresses_.empty())
    throw std::runtime_error("cannot find the host " + protocol::printable(host_) + ": " + error.message());
}

void HostLookup::refresh() {
  const bool is_number = addresses_.front().to_string() == host_;
  if (is_number || waiting() || Clock::now() - asked_ < min_lookup_interval) return;
  asked_ = Clock::now();
  std::packaged_task<Addresses()> lookup([host = host_] {
    boost::system::error_code ignored;
    return look_up(host, ignored);
  });
  std::future<Addresses> answer = lookup.get_future();
  std::thread(std::move(lookup)).detach();  // so that a resolver that hangs cannot hold up the client's end
  answer_ = std::move(answer);
}

bool HostLookup::waiting() {
  if (!answer_.valid()) return false;
  if (answer_.wait_for(Duration::zero()) != std::future_status::ready) return true;
  Addresses found = answer_.get();
  std::ranges::rotate(found, std::ranges::find(found, current()));
  if (!found.empty()) addresses_ = std::move(found);
  return false;
}

}  // namespace tickflock::client
