// Turns a game's plain objects into the arguments of tickflock_send() and tickflock_set_input().
import type { Core } from "./core";
import { type Given, givenFor } from "./given";
import type { Schema } from "./schema";
import type { AnyGame, GameTypes, Sent } from "./game-types";
import { Arena, Reader, Writer } from "./structs";
import { valueBytes } from "./values";
import { type Pointer, check, wasm } from "./wasm";

export const maxPendingCommands = 65_536;

/** A command's components by name, such as `{ RightMouse: {}, MouseDown: { x: 1, y: 2 } }`. */
export type Components<Game extends GameTypes = AnyGame> = Sent<Game["commands"]>;

/** A field that is left out has its default. Throws for a name that the game lacks, or a value of the wrong kind. */
export function sendCommand(core: Core, schema: Schema, components: Record<string, object>): number {
  const types = Object.keys(components).map((name) => schema.type(name, "Command"));
  if (types.length === 0) throw new TypeError("a command needs at least one component");
  const given = types.flatMap((type) => givenFor(type, components[type.name]));
  return Arena.with((arena) => {
    const values = writeValues(given, arena);
    const numbers = arena.uint32s(types.map((type) => type.index));
    const result = arena.block(8);
    check(wasm().tickflock_send(core.handle, numbers, types.length, values, given.length, result));
    return new Reader(result).count();
  });
}

/** Likewise for input tables. */
export function setInputs(core: Core, schema: Schema, tables: Record<string, object>): void {
  for (const [name, fields] of Object.entries(tables)) {
    const type = schema.type(name, "Input");
    const given = givenFor(type, fields);
    Arena.with((arena) =>
      check(wasm().tickflock_set_input(core.handle, type.index, writeValues(given, arena), given.length)),
    );
  }
}

function writeValues(given: Given[], arena: Arena): Pointer {
  const values = arena.block(given.length * valueBytes);
  const to = new Writer(values);
  for (const { field, number = 0, integer = 0n, text, items = [] } of given) {
    to.uint32(field.index).uint32(1).double(number).int64(integer);
    to.uint32(text ? arena.bytes(text) : 0).uint32(text?.length ?? 0);
    to.uint32(items.length > 0 ? writeValues(items, arena) : 0).uint32(items.length);
  }
  return values;
}
