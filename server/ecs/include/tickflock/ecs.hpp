#pragma once

// The whole ECS. docs/ecs.md is its manual.
#include <tickflock/ecs/cleanup_system.hpp>
#include <tickflock/ecs/collector.hpp>
#include <tickflock/ecs/context.hpp>
#include <tickflock/ecs/feature.hpp>
#include <tickflock/ecs/index.hpp>
#include <tickflock/ecs/link.hpp>
#include <tickflock/ecs/listener_system.hpp>
#include <tickflock/ecs/reactive_system.hpp>
