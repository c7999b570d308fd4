import { byId, part, setText } from "../shared/dom";
import { count } from "../shared/format";
import type { Room } from "./types";

export function milliseconds(time: number): string {
  return `${Number(time.toPrecision(3))} ms`;
}

/** The header's state and buttons, and the room's main figures. */
export function showSummary(room: Room): void {
  const sorted = Float64Array.from(room.tick_ms).sort();
  const rank = (share: number) => (sorted.length === 0 ? "–" : milliseconds(sorted[Math.floor(sorted.length * share)]));
  const { recording, paused } = room;
  const isSeeking = typeof recording?.seeking === "number";
  const isAtEnd = recording?.checked === true && room.tick >= recording.reach && !isSeeking;
  const running = recording ? "Playing" : "Running";
  setText(part("state"), isSeeking ? "Seeking…" : isAtEnd ? "Ended" : paused ? "Paused" : running);
  part("state").classList.toggle("paused", paused || isSeeking);
  setText(part("pause"), isAtEnd ? "Restart" : paused ? "Resume" : "Pause");
  byId("step", HTMLButtonElement).disabled = !paused || isAtEnd;
  setText(part("game"), room.game);
  setText(part("tick"), count(room.tick));
  setText(part("entity-count"), count(room.entities));
  setText(part("client-count"), count(room.clients));
  setText(part("median"), rank(0.5));
  setText(part("p99"), rank(0.99));
  setText(part("period"), milliseconds(1000 / room.tick_rate));
}
