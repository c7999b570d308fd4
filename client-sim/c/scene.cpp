// The part of the C API that draws a scene.
#include "client-sim/c/handle.hpp"

using namespace tickflock;
using namespace tickflock::c;

namespace {

constexpr const char* no_scene = "this client has no scene; connect with that option";

}  // namespace

tickflock_status tickflock_draw(tickflock_client* client, double now) {
  return outside_handler(client, [&]() -> tickflock_status {
    if (!client->scene) return fail(TICKFLOCK_WRONG_STATE, no_scene);
    const std::optional<Time> time = time_of(now);
    if (!time) return bad_time();
    client->scene->draw(*time);
    return TICKFLOCK_OK;
  });
}

tickflock_status tickflock_set_prediction(tickflock_client* client, int32_t on) {
  return guard({client}, [&]() -> tickflock_status {
    if (!client->scene) return fail(TICKFLOCK_WRONG_STATE, no_scene);
    client->scene->set_prediction(on != 0);
    return TICKFLOCK_OK;
  });
}

const char* tickflock_why_not_predicting(const tickflock_client* client) {
  return client != nullptr && client->scene ? client->scene->why_not_predicting() : no_scene;
}
