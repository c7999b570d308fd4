import type { Core } from "./core";
import { Reader } from "./structs";
import { wasm } from "./wasm";

export interface Stats {
  bytesSent: number;
  bytesReceived: number;
  roundTripMs: number;
  resumes: number;
  /** The ticks in which the server expected an input from this client, and those that it ran without one. */
  inputsDue: number;
  inputsMissed: number;
  /** How often the server has disagreed with the prediction. */
  corrections: number;
}

const shown = [
  "bytesSent",
  "bytesReceived",
  "roundTripMs",
  "resumes",
  "inputsDue",
  "inputsMissed",
  "corrections",
] as const;

/** All of tickflock_stats, as it is now. */
export function readStats(core: Core) {
  const from = new Reader(wasm().tickflock_get_stats(core.handle));
  return {
    bytesSent: from.count(),
    bytesReceived: from.count(),
    packetsReceived: from.count(),
    updates: from.count(),
    commandsSent: from.count(),
    commandsPending: from.count(),
    commandsLost: from.count(),
    resumes: from.count(),
    roundTripMs: from.double() * 1000,
    inputsDue: from.count(),
    inputsMissed: from.count(),
    corrections: from.count(),
  };
}

/** An object that always has the newest figures. A program may set one, to count from there. */
export function liveStats(core: Core): Stats {
  const stats = {};
  for (const name of shown) {
    let offset = 0;
    Object.defineProperty(stats, name, {
      enumerable: true,
      get: () => readStats(core)[name] + offset,
      set: (value: number) => (offset = value - readStats(core)[name]),
    });
  }
  return stats as Stats;
}
