import { Reader } from "./structs";
import type { Pointer } from "./wasm";

/** By their numbers in wire.fbs. */
const serverReasons = [
  "Unknown",
  "Left",
  "Version",
  "Full",
  "Denied",
  "NoRoom",
  "SessionGone",
  "Replaced",
  "TooSlow",
  "BadMessage",
  "RoomFailed",
  "Stopping",
  "Kicked",
  "Closed",
  "Moved",
] as const;
const ownReasons: Partial<Record<number, Reason>> = { 128: "Unreachable", 130: "OtherGame" };

/** Why a session ended or never began. The client finds "Unreachable" and "OtherGame"; the server sends the rest. */
export type Reason = (typeof serverReasons)[number] | "Unreachable" | "OtherGame";

export interface Goodbye {
  readonly reason: Reason;
  /** For a person to read. */
  readonly text: string;
  /** The server keeps the session, and the client will try to resume it. */
  readonly resumable: boolean;
}

export function readGoodbye(goodbye: Pointer): Goodbye {
  const from = new Reader(goodbye);
  const number = from.int32();
  const reason = number < serverReasons.length ? serverReasons[number] : (ownReasons[number] ?? "Unknown");
  return { reason, resumable: from.int32() !== 0, text: from.text() };
}
