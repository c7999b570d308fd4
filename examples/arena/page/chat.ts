import type { Types } from "./arena";
import { byId, coloured } from "./dom";
import type { Client } from "./tickflock.mjs";

const maxLines = 5;
const lineMs = 15_000;

/** Enter opens the box and sends it, and Escape leaves it. */
export function offerChat(client: Client<Types>): void {
  const box = byId("say", HTMLInputElement);
  addEventListener("keydown", ({ key, target, isComposing }) => {
    if (key === "Escape") box.blur();
    if (key !== "Enter" || isComposing) return;
    if (target === box) {
      if (box.value.trim() && client.state === "playing") client.send({ Say: { text: box.value.trim() } });
      box.value = "";
      box.blur();
    } else if (target === document.body) {
      box.focus();
    }
  });
  client.on("event", (name, fields) => {
    if (name === "Chat") showLine(fields.name, fields.text);
  });
}

function showLine(name: string, text: string): void {
  const lines = byId("chat", HTMLElement);
  const line = document.createElement("li");
  line.append(coloured("bdi", name, "var(--own)"), " ", coloured("bdi", text));
  lines.append(line);
  if (lines.children.length > maxLines) lines.firstElementChild?.remove();
  setTimeout(() => line.remove(), lineMs);
}
