// tickflock-generate: turns a game's compiled schema into C++, TypeScript and C#. tickflock_add_schema() runs it.
#include <flatbuffers/util.h>

#include <iostream>
#include <span>

#include "csharp.hpp"
#include "describe.hpp"
#include "header.hpp"
#include "typescript.hpp"

namespace tickflock::generator {
namespace {

void save(const char* path, const std::string& text) {
  if (!flatbuffers::SaveFile(path, text, false)) throw SchemaError({path}, "cannot be written");
}

void generate(std::span<char* const> paths) {
  std::string bytes;
  if (!flatbuffers::LoadFile(paths[1], true, &bytes)) throw SchemaError({paths[1]}, "cannot be read");
  flatbuffers::Verifier verifier(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
  if (!reflection::VerifySchemaBuffer(verifier)) throw SchemaError({paths[1]}, "is not a compiled schema");
  const Source source(*reflection::GetSchema(bytes.data()), paths[0]);
  const Schema schema = describe(source);
  save(paths[2], write_header(source, schema));
  if (paths.size() > 3) save(paths[3], write_typescript(source, schema));
  if (paths.size() > 4) save(paths[4], write_csharp(source, schema));
  for (const Object* table : source.idle_tables()) {
    const Where where = source.where(*table);
    std::cerr
        << where.place << ": warning: " << where.name
        << " is left out: it is not marked (component), (command), (event) or (input), and no such table holds it\n";
  }
}

}  // namespace
}  // namespace tickflock::generator

int main(int argc, char** argv) {
  const std::span arguments(argv, static_cast<std::size_t>(argc));
  if (arguments.size() < 4 || arguments.size() > 6) {
    std::cerr << "usage: tickflock-generate GAME.fbs GAME.bfbs OUTPUT.hpp [OUTPUT.d.ts [OUTPUT.cs]]\n";
    return 2;
  }
  try {
    tickflock::generator::generate(arguments.subspan(1));
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 1;
  }
}
