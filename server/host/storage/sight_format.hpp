#pragma once

#include <tickflock/detail/sight.hpp>

#include "server/host/storage/translation.hpp"
#include "stored_generated.h"

// Who sees what, as saves and recordings have it.
namespace tickflock::storage {

/// At least what write_sight() takes.
std::size_t stored_size(const detail::SightImage& sight);
/// Writes nothing if the image is empty.
flatbuffers::Offset<stored::Sight> write_sight(flatbuffers::FlatBufferBuilder& builder,
                                               const detail::SightImage& sight);
/// Throws BadFile.
detail::SightImage read_sight(const stored::Sight& sight, const Translation& translation);

}  // namespace tickflock::storage
