import { byId, part, prepareCanvas, setText } from "../shared/dom";
import { count } from "../shared/format";
import { colours } from "./colours";
import { milliseconds } from "./summary";
import type { Room } from "./types";

const margin = { left: 58, top: 14, bottom: 20 };
const minColumns = 300;
const lowestMs = 0.001;
const minLabelPixels = 70;

/**
 * A bar for each recent tick, the newest at the right. The scale is logarithmic, since a tick often takes a thousandth of
 * its budget, and both must show.
 */
export class TickGraph {
  private readonly canvas = byId("graph", HTMLCanvasElement);
  private room: Room | undefined;
  private pointerX: number | undefined;

  constructor(signal: AbortSignal) {
    const point = (x: number | undefined) => {
      this.pointerX = x;
      this.draw();
    };
    for (const type of ["pointermove", "pointerdown"] as const) {
      this.canvas.addEventListener(type, ({ offsetX }) => point(offsetX), { signal });
    }
    // A finger leaves as soon as it is lifted, and would hide what it asked for.
    this.canvas.addEventListener("pointerleave", (event) => event.pointerType !== "touch" && point(undefined), {
      signal,
    });
    this.draw();
  }

  show(room: Room): void {
    this.room = room;
    this.draw();
  }

  private draw(): void {
    const pen = prepareCanvas(this.canvas);
    if (!this.room) return;
    const { tick_ms: times, tick_rate: rate, tick } = this.room;
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const budget = 1000 / rate;
    const top = Math.log10(Math.max(budget, ...times) * 1.3);
    const bottom = Math.floor(Math.log10(Math.max(lowestMs, Math.min(budget / 100, ...times) / 1.5)));
    const floor = height - margin.bottom;
    const yOf = (time: number) =>
      floor - Math.max(0, (Math.log10(time) - bottom) / (top - bottom)) * (floor - margin.top);
    const step = (width - margin.left) / Math.max(times.length, minColumns);
    const xOf = (ticksAgo: number) => width - (ticksAgo + 1) * step;

    pen.font = "11px system-ui, sans-serif";
    Object.assign(pen, { textAlign: "right", textBaseline: "middle" });
    for (let power = bottom; power <= top; power++) {
      paint(pen, colours.dim).fillText(milliseconds(10 ** power), margin.left - 6, yOf(10 ** power));
      paint(pen, colours.line).fillRect(margin.left, Math.round(yOf(10 ** power)), width, 1);
    }
    const everySeconds = [1, 2, 5, 10, 20, 60, 120].find((seconds) => seconds * rate * step > minLabelPixels) ?? 300;
    for (let seconds = 0; xOf(seconds * rate) > margin.left; seconds += everySeconds) {
      const x = xOf(seconds * rate) + step;
      paint(pen, colours.line).fillRect(x - 1, floor, 1, 4);
      paint(pen, colours.dim).fillText(seconds === 0 ? "now" : `−${seconds} s`, x, floor + 12);
    }

    const pointed = this.pointerX === undefined ? -1 : Math.max(0, Math.floor((width - this.pointerX) / step));
    times.forEach((time, at) => {
      const ticksAgo = times.length - 1 - at;
      const colour = time > budget ? colours.bad : colours.accent;
      paint(pen, colour).fillRect(xOf(ticksAgo), yOf(time), Math.max(1, step - 1), Math.max(1, floor - yOf(time)));
    });
    paint(pen, colours.warn).fillRect(margin.left, Math.round(yOf(budget)), width, 1);
    pen.textAlign = "left";
    pen.fillText(`budget ${milliseconds(budget)}`, margin.left + 4, yOf(budget) - 7);

    const time = pointed >= 0 ? times.at(-1 - pointed) : undefined;
    if (time !== undefined)
      paint(pen, colours.text).fillRect(xOf(pointed), margin.top, Math.max(1, step - 1), floor - margin.top);
    const ago = `${(pointed / rate).toFixed(1)} s ago`;
    setText(
      part("graph-value"),
      time === undefined ? "" : `Tick ${count(tick - pointed)}, ${ago}: ${milliseconds(time)}`,
    );
  }
}

function paint(pen: CanvasRenderingContext2D, colour: string): CanvasRenderingContext2D {
  pen.fillStyle = colour;
  return pen;
}
