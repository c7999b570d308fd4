import type { Types } from "./starter";
import { Client } from "./tickflock.mjs";

const retryMs = 2000;
const newPlayerNoticeMs = 8000;

let joinedAnewAt = -Infinity;

/** Joins the server that this page came from. After a reload, it is the same player. */
export function connect(): Client<Types> {
  const address = new URL("ws", location.href).href.replace(/^http/, "ws");
  const client = new Client<Types>(address, { remember: "session", scene: true, resumeSeconds: Infinity });

  client.on("state", (state) => {
    const reason = state === "closed" ? client.goodbye?.reason : undefined;
    if (reason === "SessionGone") {
      joinedAnewAt = performance.now();
      client.joinAnew();
    }
    // The server will be back. A system that throws ends every session, and its room then opens again from its save.
    if (reason === "RoomFailed" || reason === "Stopping" || reason === "Unreachable") reloadWhenServed();
  });

  // A server that has restarted has another epoch. It may also have other rules and another page, so fetch those.
  let lastEpoch: bigint | undefined;
  client.on("welcome", ({ epoch }) => {
    lastEpoch ??= epoch;
    if (epoch !== lastEpoch && client.goodbye?.reason !== "Moved") location.reload();
    lastEpoch = epoch;
  });
  return client;
}

function reloadWhenServed(): void {
  setTimeout(() => void fetch(location.href).then(() => location.reload(), reloadWhenServed), retryMs);
}

export function describe({ state, goodbye, paused }: Client<Types>): string {
  if (state === "closed" && goodbye?.reason === "Stopping") return "The server has stopped. Waiting for it…";
  if (state === "closed") return `Disconnected: ${goodbye?.text ?? ""}`;
  if (state !== "playing") return state === "resuming" ? "Reconnecting…" : "Joining…";
  if (paused) return "The room is paused.";
  if (performance.now() - joinedAnewAt < newPlayerNoticeMs) return "Your session had ended, so you are a new player.";
  return "Run for the coins with the arrow keys or WASD, or hold where you want to go.";
}
