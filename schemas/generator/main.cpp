// tickflock-generate: turns a game's compiled schema into C++. tickflock_add_schema() runs it.
#include <flatbuffers/util.h>

#include <iostream>
#include <span>

#include "attributes.hpp"
#include "describe.hpp"
#include "header.hpp"

int main(int argc, char** argv) {
  namespace generator = tickflock::generator;
  const std::span arguments(argv, static_cast<std::size_t>(argc));
  if (arguments.size() != 4) {
    std::cerr << "usage: tickflock-generate GAME.fbs GAME.bfbs OUTPUT.hpp\n";
    return 2;
  }
  try {
    std::string bytes;
    if (!flatbuffers::LoadFile(arguments[2], true, &bytes))
      throw generator::SchemaError(arguments[2], "cannot be read");
    flatbuffers::Verifier verifier(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
    if (!reflection::VerifySchemaBuffer(verifier))
      throw generator::SchemaError(arguments[2], "is not a compiled schema");
    const reflection::Schema& source = *reflection::GetSchema(bytes.data());
    const std::string header = generator::write_header(source, generator::describe(source));
    if (!flatbuffers::SaveFile(arguments[3], header, false))
      throw generator::SchemaError(arguments[3], "cannot be written");
    return 0;
  } catch (const std::exception& error) {
    std::cerr << arguments[1] << ": error: " << error.what() << "\n";
    return 1;
  }
}
