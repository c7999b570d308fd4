import type { Client } from "../lib";
import { part, setText } from "../shared/dom";
import { bytes, count } from "../shared/format";
import { cssColour, palette, paletteIndex } from "./art";

const refreshMs = 250;
/** Rates are taken over this many refreshes. */
const maxReadings = 5;

/** The player's name and colour, and the figures. */
export class Panel {
  private readonly readings: { at: number; bytesSent: number; bytesReceived: number }[] = [];

  constructor(private readonly client: Client) {
    client.on("welcome", ({ player }) => {
      document.body.style.setProperty("--own", cssColour(palette[paletteIndex(player)]));
      setText(part("you"), `Player ${player}`);
      part("you").hidden = false;
    });
  }

  update(now: number, ownMovers: number): void {
    const { stats, replica, state } = this.client;
    if (now - (this.readings.at(-1)?.at ?? -Infinity) < refreshMs) return;
    if (this.readings.push({ at: now, ...stats }) > maxReadings) this.readings.shift();
    const [first] = this.readings;
    const rate = (total: number) => `${bytes((total * 1000) / Math.max(refreshMs, now - first.at))}/s`;
    setText(part("entities"), count(replica.size));
    setText(part("yours"), count(ownMovers));
    setText(part("ping"), state === "playing" ? `${Math.round(stats.roundTripMs)} ms` : "–");
    setText(part("down"), rate(stats.bytesReceived - first.bytesReceived));
    setText(part("up"), rate(stats.bytesSent - first.bytesSent));
  }
}
