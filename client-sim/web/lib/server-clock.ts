const windowTicks = 96;
const shareInTime = 0.95;
const spareSeconds = 0.004;
const maxDrift = 0.1;
/** Beyond this the server paused or skipped, or the client slept, and the past says nothing. */
const jumpSeconds = 0.5;

/**
 * Says which moment of the server's to draw: late enough that the tick after it has nearly always arrived.
 * Times are milliseconds, as from performance.now(). Only their differences matter.
 */
export class ServerClock {
  /** The client's clock less the server's, in ticks, at which each recent packet would have come just in time. */
  private offsets: number[] = [];
  private offset: number | undefined;
  private drawnAt = 0;

  constructor(private readonly tickRate: number) {}

  /** A packet arrived that is needed to draw anything later than `tick`. */
  observe(tick: number, now: number): void {
    const offset = this.inTicks(now) - tick;
    if (Math.abs(offset - this.offsets[this.offsets.length - 1]) > jumpSeconds * this.tickRate) this.offsets = [];
    if (this.offsets.push(offset) > windowTicks) this.offsets.shift();
  }

  /** In ticks and their fractions. It speeds up or slows down by at most a tenth, unless it is far off. */
  tickToDraw(now: number): number | undefined {
    if (this.offsets.length === 0) return undefined;
    const sorted = Float64Array.from(this.offsets).sort();
    const wanted = sorted[Math.floor(sorted.length * shareInTime)] + spareSeconds * this.tickRate;
    const step = this.inTicks(Math.max(0, now - this.drawnAt)) * maxDrift;
    const held = this.offset ?? wanted;
    const farOff = Math.abs(wanted - held) > jumpSeconds * this.tickRate;
    this.offset = farOff ? wanted : Math.min(Math.max(wanted, held - step), held + step);
    this.drawnAt = now;
    return this.inTicks(now) - this.offset;
  }

  private inTicks(milliseconds: number): number {
    return (milliseconds * this.tickRate) / 1000;
  }
}
