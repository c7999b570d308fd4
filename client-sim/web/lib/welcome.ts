import { Reader } from "./structs";
import type { Pointer } from "./wasm";

export interface Welcome {
  readonly player: number;
  readonly room: string;
  /** Differs in another room, and after the server has restarted. */
  readonly epoch: bigint;
  readonly tickRate: number;
  readonly worldSize: number;
  /** The longest side that a view may have; 0 is no limit. */
  readonly maxView: number;
  readonly maxMessageBytes: number;
}

export function readWelcome(pointer: Pointer): { game: string; welcome: Welcome } {
  const from = new Reader(pointer);
  const game = from.text();
  const welcome = {
    room: from.text(),
    player: from.uint32(),
    tickRate: from.uint32(),
    epoch: BigInt.asUintN(64, from.int64()),
    worldSize: from.double(),
    maxView: from.double(),
    maxMessageBytes: from.uint32(),
  };
  return { game, welcome };
}
