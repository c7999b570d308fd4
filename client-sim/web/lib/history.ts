/** Half a second at 30 ticks a second. A longer delay draws the oldest. */
const maxSamples = 16;

/** One entity's recent values, as a ring of samples: a tick, then a number for each field. */
export class History {
  private readonly samples: Float64Array;
  /** How many have ever been added. */
  private count = 0;
  private isCut = false;

  constructor(private readonly width: number) {
    this.samples = new Float64Array(maxSamples * (width + 1));
  }

  /** The next sample replaces all before it. */
  cut(): void {
    this.isCut = true;
  }

  /** The values held before are known to have lasted until `stillUntil`, so the change is not spread over a rest. */
  add(tick: number, values: readonly number[], stillUntil: number): void {
    const { samples, width } = this;
    if (this.isCut) this.count = 0;
    this.isCut = false;
    if (this.count !== 0) {
      const last = this.startOf(this.count - 1);
      if (samples[last] === tick) {
        this.count--;
      } else if (samples[last] < stillUntil && stillUntil < tick) {
        const copy = this.startOf(this.count++);
        samples.copyWithin(copy, last, last + width + 1);
        samples[copy] = stillUntil;
      }
    }
    const start = this.startOf(this.count++);
    samples[start] = tick;
    for (let at = 0; at < width; at++) samples[start + 1 + at] = values[at];
  }

  /** Before the first sample and after the last, the values stay put. */
  read(tick: number, isAngle: readonly boolean[], values: number[]): void {
    const { samples } = this;
    const oldest = Math.max(0, this.count - maxSamples);
    let index = this.count - 1;
    while (index > oldest && samples[this.startOf(index)] > tick) index--;
    const from = this.startOf(index);
    const between = index < this.count - 1 && tick > samples[from];
    const to = between ? this.startOf(index + 1) : from;
    const share = between ? (tick - samples[from]) / (samples[to] - samples[from]) : 0;
    for (let at = 0; at < this.width; at++) {
      values[at] = blend(samples[from + 1 + at], samples[to + 1 + at], share, isAngle[at]);
    }
  }

  private startOf(index: number): number {
    return (index % maxSamples) * (this.width + 1);
  }
}

function blend(from: number, to: number, share: number, isAngle: boolean): number {
  const change = to - from;
  if (Number.isNaN(change)) return from;
  if (!isAngle) return from + change * share;
  const degrees = from + (change - 360 * Math.round(change / 360)) * share;
  return degrees - 360 * Math.floor(degrees / 360);
}
