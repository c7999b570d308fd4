import { part, setText } from "../shared/dom";
import { counted } from "../shared/format";
import { showBytes, showEvents } from "./bytes";
import type { Scope } from "./scope";
import { showTimes } from "./times";
import type { Costs, Room } from "./types";

/** Figures are averaged over this many readings. */
const maxReadings = 5;

/** Where the time and the bytes go. The server gives running totals, so each figure is a difference between two readings. */
export class CostTables {
  /** From the first to the last is what is shown. */
  private readings: Costs[] = [];
  private latest: Costs | undefined;

  constructor(private readonly scope: Scope) {}

  startAfresh(): void {
    this.readings = [];
    this.latest = undefined;
  }

  async refresh(): Promise<void> {
    const { player } = this.scope;
    const reading = await this.scope.api.costs(player);
    if (player !== this.scope.player) return;
    const { latest } = this;
    this.latest = reading;
    if (latest?.profile !== reading.profile) this.readings = [reading];
    // While the room is paused, the figures are those of its last step, until the next.
    else if (reading.ticks > latest.ticks && reading.paused) this.readings = [latest, reading];
    else if (reading.ticks > latest.ticks) this.readings = [...this.readings, reading].slice(-maxReadings);
  }

  show({ tick_rate, paused }: Room): void {
    const [first, last] = [this.readings.at(0), this.readings.at(-1)];
    const ticks = first && last ? last.ticks - first.ticks : 0;
    const span = first && last && ticks > 0 ? { first, last, ticks } : undefined;
    const waiting = paused ? "Step or resume to measure." : "Measuring…";
    const note = ticks === 1 ? "In the last tick." : `The mean of the last ${counted(ticks, "tick")}.`;
    setText(part("time-note"), span ? note : waiting);
    showTimes(span);

    const { player } = this.scope;
    const [from, to] = player === undefined ? [first?.bytes, last?.bytes] : [first?.player?.bytes, last?.player?.bytes];
    const isUnheard = player !== undefined && last && !to;
    setText(part("bytes-title"), player === undefined ? "Bytes to all clients" : `Bytes to player ${player}`);
    setText(part("bytes-note"), isUnheard ? "This server sends that player nothing." : span ? note : waiting);
    showBytes(span && from && to ? { from, to, ticks, tickRate: tick_rate } : undefined);
    showEvents(this.latest?.player?.events ?? []);
  }
}
