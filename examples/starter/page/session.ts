import type { Types } from "./starter";
import { Client } from "./tickflock.mjs";

const retryMs = 2000;

/** Joins the server that this page came from. After a reload, it is the same player. */
export function connect(): Client<Types> {
  const session = sessionStorage.getItem("session");
  sessionStorage.removeItem("session"); // or a copy of this tab would take the player over
  const address = new URL("ws", location.href).href.replace(/^http/, "ws");
  const client = new Client<Types>(address, { session, scene: true, resumeSeconds: Infinity });

  addEventListener("pagehide", () => {
    const hasSession = client.state === "playing" || client.state === "resuming";
    if (hasSession) sessionStorage.setItem("session", client.exportSession());
  });
  addEventListener("pageshow", ({ persisted }) => {
    if (persisted) location.reload();
  });
  client.on("state", (state) => {
    if (state !== "closed") return;
    if (client.goodbye?.reason === "SessionGone") client.joinAnew();
    // A system has thrown, which ends every session. The room opens again from its save.
    if (client.goodbye?.reason === "RoomFailed") reloadWhenServed();
  });

  // A server that has restarted has another epoch. It may also have other rules and another page, so fetch those.
  let firstEpoch: bigint | undefined;
  client.on("welcome", ({ epoch }) => {
    firstEpoch ??= epoch;
    if (epoch !== firstEpoch) location.reload();
  });
  return client;
}

function reloadWhenServed(): void {
  setTimeout(() => void fetch(location.href).then(() => location.reload(), reloadWhenServed), retryMs);
}

export function describe({ state, goodbye }: Client<Types>): string {
  if (state === "playing") return "Run for the coins with the arrow keys or WASD, or hold where you want to go.";
  if (state === "closed") return `Disconnected: ${goodbye?.text ?? ""}`;
  return state === "resuming" ? "Reconnecting…" : "Joining…";
}
