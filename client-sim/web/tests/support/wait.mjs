import { setTimeout as sleep } from "node:timers/promises";

export const patienceMs = 30_000;

/** Gives the condition's first truthy result. */
export async function until(condition, limitMs = patienceMs) {
  const end = performance.now() + limitMs;
  for (;;) {
    const result = await condition();
    if (result) return result;
    if (performance.now() > end) throw new Error(`waited ${limitMs / 1000} s for ${condition}`);
    await sleep(20);
  }
}
