/** A bad network to play over, for trying a game out. Each figure applies to both ways. */
export interface LinkConditions {
  /** One way, so a round trip takes twice this. */
  latencyMs?: number;
  /** Each packet's delay is up to this much more or less. */
  jitterMs?: number;
  /** The share of packets that are dropped, from 0 to 1. */
  loss?: number;
}

const maxDelayMs = 10_000;

/** Delays and drops whole packets, as a network does to UDP. */
export class SimulatedLink {
  private readonly latencyMs: number;
  private readonly jitterMs: number;
  private readonly loss: number;

  constructor({ latencyMs = 0, jitterMs = 0, loss = 0 }: LinkConditions) {
    this.latencyMs = within("latencyMs", latencyMs, maxDelayMs);
    this.jitterMs = within("jitterMs", jitterMs, maxDelayMs);
    this.loss = within("loss", loss, 1);
  }

  carry(deliver: () => void): void {
    if (Math.random() < this.loss) return;
    const delayMs = this.latencyMs + this.jitterMs * (2 * Math.random() - 1);
    if (delayMs > 0) setTimeout(deliver, delayMs);
    else deliver();
  }
}

function within(name: string, value: number, most: number): number {
  if (typeof value === "number" && value >= 0 && value <= most) return value;
  throw new RangeError(`${name} must be a number from 0 to ${most}, not ${value}`);
}
