// The C++ face of a Director.
#include <tickflock/scene.hpp>

#include "client-sim/core/scene/director.hpp"
#include "client-sim/core/typed_events.hpp"

namespace tickflock {

struct detail::SceneDirector final : client::Director {
  using Director::Director;
};

Scene::Scene(Client& client, detail::Rules rules)
    : director_(std::make_unique<detail::SceneDirector>(detail::SessionAccess::of(client), std::move(rules))) {}
Scene::~Scene() = default;

void Scene::update(Time now) { director_->draw(now); }
Replica Scene::replica() const { return Replica(director_->drawn()); }
double Scene::tick() const { return director_->tick(); }
void Scene::set_prediction(bool on) { director_->set_prediction(on); }
std::string Scene::why_not_predicting() const { return director_->why_not_predicting(); }
std::uint64_t Scene::corrections() const { return director_->corrections(); }

ecs::Subscription Scene::on_table(const Type& type, std::function<void(Bytes)> handler) {
  return client::listen_to(type, director_->drawn(), director_->event_shown, std::move(handler));
}

}  // namespace tickflock
