// What the page shows for a moment, in answer to the player.
import { make, part } from "../shared/dom";
import { sentence } from "../shared/format";
import type { Point } from "../shared/gestures";

const maxToasts = 3;
const toastMs = { short: 5000, long: 12_000 };
const maxRipples = 32;

export function ripple(kind: "spawn" | "order", at: Point): void {
  const stage = part("stage");
  const ring = make("div", `ripple ${kind}`);
  ring.style.left = `${at.x}px`;
  ring.style.top = `${at.y}px`;
  ring.addEventListener("animationend", () => ring.remove());
  stage.append(ring);
  const rings = stage.querySelectorAll(".ripple");
  if (rings.length > maxRipples) rings[0].remove();
}

export function toast(text: string, time: keyof typeof toastMs = "short"): void {
  const list = part("toasts");
  const note = make("p", "glass", sentence(text));
  [...list.children].find((other) => other.textContent === note.textContent)?.remove();
  list.append(note);
  if (list.children.length > maxToasts) list.firstElementChild?.remove();
  setTimeout(() => note.remove(), toastMs[time]);
}
