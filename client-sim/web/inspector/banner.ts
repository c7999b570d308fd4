import { part, setText } from "../shared/dom";
import { sentence } from "../shared/format";

const checkMs = 200;
const remarkMs = 8000;

/** How old the page's figures are. */
export interface Freshness {
  /** Nothing until the first have come. */
  answeredAt: number | undefined;
  /** Beyond this age they are stale. */
  limitMs: number;
}

/** Marks the page as stale when it is, and says why, in the header that is always in sight. */
export class Banner {
  /** Why the last refresh failed. */
  problem: string | undefined;

  private remark = { text: "", at: -Infinity };
  private waitingSince = performance.now();

  constructor(private readonly freshness: () => Freshness) {
    setInterval(() => this.refresh(), checkMs);
    // A hidden page has asked for nothing, so the server is not to blame.
    document.addEventListener("visibilitychange", () => this.beginWaiting());
  }

  beginWaiting(): void {
    this.waitingSince = performance.now();
    this.problem = undefined;
    this.refresh();
  }

  /** It stays for a while. */
  say(text: string): void {
    this.remark = { text: sentence(text), at: performance.now() };
    this.refresh();
  }

  refresh(): void {
    const now = performance.now();
    const { answeredAt, limitMs } = this.freshness();
    const age = now - (answeredAt ?? -Infinity);
    const isOverdue = Math.min(age, now - this.waitingSince) > limitMs;
    const why = this.problem ?? (isOverdue ? "the server is slow to answer" : undefined);
    const howOld = answeredAt === undefined ? "" : ` What you see is ${Math.max(1, Math.round(age / 1000))} s old.`;
    const remark = now - this.remark.at < remarkMs ? this.remark.text : "";
    setText(part("problem"), why ? sentence(why) + howOld : remark);
    document.body.classList.toggle("stale", why !== undefined || age > limitMs);
    setText(part("unknown"), why ? "No answer" : "Loading…");
  }
}
