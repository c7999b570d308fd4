import { make } from "../shared/dom";
import type { Room, System } from "./api";
import { fillTable, indent, row } from "./table";

/** Times are averaged over this many readings. */
const maxReadings = 5;

/** The Feature tree. The server gives running totals, so a system's time is the difference between two readings. */
export class Systems {
  private readings: Room[] = [];

  show(room: Room): void {
    const lastTick = this.readings.at(-1)?.tick ?? -1;
    // While paused, the times are those of the last step alone.
    if (room.tick < lastTick) this.readings = [];
    else if (room.tick > lastTick && room.paused) this.readings = this.readings.slice(-1);
    if (room.tick !== lastTick && this.readings.push(room) > maxReadings) this.readings.shift();

    const newest = this.readings[this.readings.length - 1];
    const oldest = this.readings.length > 1 ? this.readings[0] : undefined;
    const ticks = Math.max(1, newest.tick - (oldest?.tick ?? 0));
    const lines = linesOf(newest.features, oldest?.features, 0);
    const total = lines.reduce((sum, { depth, seconds }) => sum + (depth === 0 ? seconds : 0), 0);
    const rows = lines.map(({ system, depth, seconds }) => {
      const share = Object.assign(make("progress", ""), { value: total > 0 ? seconds / total : 0 });
      return row(
        system.children ? "branch" : "",
        indent(Object.assign(make("span", "name", system.name), { title: system.name }), depth),
        ((seconds * 1e6) / ticks).toFixed(1),
        share,
      );
    });
    fillTable("systems", ["System", "µs a tick", "Share"], rows);
  }
}

interface Line {
  system: System;
  depth: number;
  seconds: number;
}

function linesOf(systems: System[], before: System[] | undefined, depth: number): Line[] {
  return systems.flatMap((system, at) => [
    { system, depth, seconds: Math.max(0, system.seconds - (before?.at(at)?.seconds ?? 0)) },
    ...linesOf(system.children ?? [], before?.at(at)?.children, depth + 1),
  ]);
}
