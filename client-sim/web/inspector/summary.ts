import { byId, part, prepareCanvas, setText } from "../shared/dom";
import { count } from "../shared/format";
import type { Room } from "./api";

const axisPixels = 60;
const marginPixels = 8;
const minColumns = 300;

export function showSummary(room: Room): void {
  const sorted = Float64Array.from(room.tick_ms).sort();
  const rank = (share: number) => milliseconds(sorted.at(Math.floor(sorted.length * share)) ?? 0);
  setText(part("game"), room.game);
  setText(part("state"), room.paused ? "Paused" : "Running");
  part("state").classList.toggle("paused", room.paused);
  setText(part("tick"), count(room.tick));
  setText(part("entity-count"), count(room.entities));
  setText(part("client-count"), count(room.clients));
  setText(part("median"), rank(0.5));
  setText(part("p99"), rank(0.99));
  setText(part("period"), milliseconds(1000 / room.tick_rate));
  drawGraph(byId("graph", HTMLCanvasElement), room.tick_ms, 1000 / room.tick_rate);
}

function milliseconds(time: number): string {
  return `${Number(time.toPrecision(3))} ms`;
}

/** The next of 1, 2, 5, 10 and so on. */
function roundUp(value: number): number {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * ([1, 2, 5].find((step) => step * power >= value) ?? 10);
}

/** A bar for each tick, the newest at the right, and red if it overran. */
function drawGraph(canvas: HTMLCanvasElement, times: number[], periodMs: number): void {
  const context = prepareCanvas(canvas);
  const { clientWidth: width, clientHeight: height } = canvas;
  const top = roundUp(Math.max(0.01, ...times));
  const yOf = (time: number) => height - marginPixels - (time / top) * (height - 2 * marginPixels);
  Object.assign(context, { font: "11px system-ui, sans-serif", textAlign: "right", textBaseline: "middle" });
  for (const time of [0, top / 2, top]) {
    context.fillStyle = "#94a2c2";
    context.fillText(milliseconds(time), axisPixels - marginPixels, yOf(time));
    context.fillStyle = "#29344f";
    context.fillRect(axisPixels, Math.round(yOf(time)), width, 1);
  }
  const step = (width - axisPixels) / Math.max(times.length, minColumns);
  times.forEach((time, at) => {
    context.fillStyle = time > periodMs ? "#fb7185" : "#5eead4";
    context.fillRect(width - (times.length - at) * step, yOf(time), Math.max(1, step - 1), yOf(0) - yOf(time));
  });
}
