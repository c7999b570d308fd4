// Applies blocks to a replica. docs/protocol.md has their layout.
import { BitReader, unzigzag } from "./bit-reader";
import { maxChunks, maxEntityBytes, maxSymbols, seatsPerChunk } from "./constants";
import { Entity, noSeat } from "./entity";
import { malformed } from "./goodbye";
import type { Replica } from "./replica";
import type { Field, Schema, Type } from "./schema";
import { type Word, readNearest, readWhole, readWidth, wholeWidth } from "./words";

const maxEntities = 4_000_000;
const maxHandleBytes = 4;
/** How long an entity that left one chunk is kept while it may be on its way in another. */
const departureSeconds = 2;
/** After a resume the whole view is sent again, which on a slow link takes a while. */
const resendingSeconds = 20;

type Chunk = (Entity | undefined)[];
/** Ascending. */
type Seats = readonly number[];

const allSeats: Seats = Array.from({ length: seatsPerChunk }, (_, seat) => seat);

/** Belongs to one connection, as handles and symbols do. Entities from an earlier one begin as departed. */
export class Decoder {
  private readonly chunks = new Map<number, Chunk>();
  private readonly symbols: string[] = [];
  /** With the tick at which to give up on each. */
  private readonly departed = new Map<Entity, number>();

  constructor(
    private readonly replica: Replica,
    private readonly schema: Schema,
    private readonly tickRate: number,
  ) {
    for (const entity of replica) this.depart(entity, resendingSeconds + departureSeconds);
  }

  addSymbol(text: string): void {
    if (this.symbols.length === maxSymbols || text.length > maxEntityBytes)
      malformed("too many symbols, or one too long");
    this.symbols.push(text);
  }

  apply(state: Uint8Array): void {
    const input = new BitReader(state);
    for (let handle = -1; !input.atEnd; ) {
      handle = readHandle(input, handle);
      this.applyBlock(input, handle);
      input.skipToByte();
    }
  }

  removeDeparted(): void {
    for (const [entity, deadline] of this.departed) {
      if (!this.replica.whole && this.replica.tick < deadline) continue;
      this.departed.delete(entity);
      this.replica.byId.delete(entity.id);
      this.replica.emit("remove", entity);
    }
  }

  private depart(entity: Entity, seconds: number): void {
    entity.seat = noSeat;
    this.departed.set(entity, this.replica.tick + seconds * this.tickRate);
  }

  private applyBlock(input: BitReader, handle: number): void {
    const chunk = this.chunks.get(handle) ?? new Array<Entity | undefined>(seatsPerChunk).fill(undefined);
    this.chunks.set(handle, chunk);
    const first = handle * seatsPerChunk;
    const full = input.flag();
    const vacated = full ? allSeats : readSeats(input, allSeats);
    const placed = readSeats(input, allSeats);
    for (const seat of [...vacated, ...placed]) {
      const entity = chunk[seat];
      chunk[seat] = undefined;
      // It may have turned up in another seat already.
      if (entity?.seat === first + seat) this.depart(entity, departureSeconds);
    }
    const staying = allSeats.filter((seat) => chunk[seat]);
    for (const seat of placed) chunk[seat] = this.place(input, first + seat);
    if (staying.some((seat) => chunk[seat]?.seat !== first + seat)) malformed("an entity that is in two seats");
    if (!full) this.applyChanges(input, chunk as Entity[], staying);
  }

  private place(input: BitReader, seat: number): Entity {
    const id = input.varying();
    if (id === 0 || !Number.isSafeInteger(id)) malformed("an impossible entity id");
    const present = this.schema.components.map(() => input.flag());
    const words = new Array<Word>(this.schema.wordCount).fill(0);
    for (const type of this.schema.components) {
      if (!present[type.component]) continue;
      for (const field of type.fields) words[field.word] = readWhole(input, field, this.symbols);
    }

    const known = this.replica.find(id);
    const changed = known ? this.schema.components.filter((type) => differs(type, known, present, words)) : [];
    const entity = Object.assign(known ?? new Entity(id, this.schema), { present, words, seat });
    this.departed.delete(entity);
    if (!known) this.add(entity);
    else if (changed.length !== 0)
      this.announce(
        entity,
        changed.map((type) => type.name),
      );
    return entity;
  }

  private add(entity: Entity): void {
    if (this.replica.size >= maxEntities) malformed(`more than ${maxEntities} entities`);
    entity.tick = this.replica.tick;
    this.replica.byId.set(entity.id, entity);
    this.replica.emit("add", entity);
  }

  private announce(entity: Entity, components: readonly string[]): void {
    entity.tick = this.replica.tick;
    this.replica.emit("change", entity, components);
  }

  /** Every seat in `staying` is occupied. */
  private applyChanges(input: BitReader, chunk: readonly Entity[], staying: Seats): void {
    const changed = new Array<string[] | undefined>(seatsPerChunk);
    for (const type of this.schema.components) {
      const seats = readSeats(input, staying);
      if (seats.length === 0) continue;
      for (const field of type.fields) {
        const width = readWidth(input, field);
        if (width === 0) continue;
        for (const seat of seats) {
          if (!this.change(input, chunk[seat], field, width)) continue;
          const names = (changed[seat] ??= []);
          if (!names.includes(type.name)) names.push(type.name);
        }
      }
    }
    for (const seat of staying) {
      const names = changed[seat];
      if (names) this.announce(chunk[seat], names);
    }
  }

  private change(input: BitReader, entity: Entity, field: Field, width: number): boolean {
    if (!entity.present[field.type.component]) malformed(`a change to a ${field.type.name} that is not there`);
    const held = entity.words[field.word];
    const word = width === wholeWidth ? readWhole(input, field, this.symbols) : readNearest(input, field, held, width);
    entity.words[field.word] = word;
    return !Object.is(word, held);
  }
}

function differs(type: Type, entity: Entity, present: readonly boolean[], words: readonly Word[]): boolean {
  if (entity.present[type.component] !== present[type.component]) return true;
  return type.fields.some((field) => !Object.is(entity.words[field.word], words[field.word]));
}

function readHandle(input: BitReader, previous: number): number {
  for (let value = 0, at = 0; at < maxHandleBytes; at++) {
    value |= input.bits(7) << (7 * at);
    if (input.flag()) continue;
    const handle = previous + 1 + unzigzag(value);
    if (handle >= 0 && handle < maxChunks) return handle;
    break;
  }
  return malformed("an impossible chunk handle");
}

function readSeats(input: BitReader, candidates: Seats): Seats {
  if (!input.flag()) return [];
  if (!input.flag()) return candidates;
  if (!input.flag()) return candidates.filter(() => input.flag());
  const listed = new Set<number>();
  do listed.add(input.bits(6));
  while (input.flag());
  const seats = candidates.filter((seat) => listed.has(seat));
  return seats.length === listed.size ? seats : malformed("a change to an empty seat");
}
