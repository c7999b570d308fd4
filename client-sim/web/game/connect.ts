import { Client, type Rect } from "../lib";
import { part } from "../shared/dom";
import { showState, toast } from "./feedback";

/** Joins the room that the page's address names, and keeps the player in it for as long as the page is open. */
export function connect(view: Rect): Client {
  const url = new URL("ws", location.href);
  url.protocol = location.protocol === "https:" ? "wss:" : "ws:";
  const client = new Client(url.href, {
    room: new URLSearchParams(location.search).get("room") ?? "",
    token: new URLSearchParams(location.hash.slice(1)).get("token") ?? "",
    resumeSeconds: Infinity,
    view,
  });
  showState(client);
  client.on("refusal", (_, reason) => toast(reason));
  client.on("announcement", toast);
  client.on("state", (state) => {
    showState(client);
    if (state !== "closed" || client.goodbye?.reason !== "SessionGone") return;
    toast("your session had ended, so you have joined as a new player");
    client.joinAnew();
  });
  part("rejoin").addEventListener("click", () => client.joinAnew());

  addEventListener("pagehide", () => void client.leave());
  // The page came back from the browser's history, or was given another token.
  addEventListener("pageshow", ({ persisted }) => {
    if (persisted) location.reload();
  });
  addEventListener("hashchange", () => location.reload());
  return client;
}
