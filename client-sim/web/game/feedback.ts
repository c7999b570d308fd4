// What the page says and shows in answer to the player.
import type { Client, Reason } from "../lib";
import { make, part, setText } from "../shared/dom";
import { sentence } from "../shared/format";
import type { Point } from "./camera";

const maxToasts = 3;
const toastMs = 5000;
const maxRipples = 32;

const titles: Partial<Record<Reason, string>> = {
  Left: "You left",
  Version: "This page is out of date",
  Full: "There is no room for you",
  Denied: "You may not join",
  NoRoom: "That room is not available",
  Replaced: "You are playing somewhere else",
  Kicked: "You were removed from the room",
  Closed: "The room has closed",
  Unreachable: "The server does not answer",
};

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

export function toast(text: string): void {
  const list = part("toasts");
  const note = make("p", "glass", sentence(text));
  [...list.children].find((other) => other.textContent === note.textContent)?.remove();
  list.append(note);
  if (list.children.length > maxToasts) list.firstElementChild?.remove();
  setTimeout(() => note.remove(), toastMs);
}

export function showStatus(title: string, text: string, canRejoin = false): void {
  part("status").hidden = false;
  part("rejoin").hidden = !canRejoin;
  setText(part("status-title"), title);
  setText(part("status-text"), text && sentence(text));
}

export function showState({ state, goodbye }: Client): void {
  document.body.dataset.state = state;
  if (state === "playing") {
    part("status").hidden = true;
  } else if (state === "resuming") {
    showStatus("Reconnecting…", goodbye?.text ?? "");
  } else if (state === "closed" && goodbye) {
    const hint = goodbye.reason === "Denied" ? " Open a link that ends in #token= and a valid token." : "";
    showStatus(titles[goodbye.reason] ?? "Disconnected", sentence(goodbye.text) + hint, true);
  } else {
    showStatus(state === "leaving" ? "Leaving…" : "Joining…", "");
  }
}
