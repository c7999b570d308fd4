import { Client, type Rect } from "../lib";
import { counted } from "../shared/format";
import { token, wantedRoom } from "./address";
import { toast } from "./feedback";

/** Joins the room that the page's address names, and keeps the player in it, also over a reload. */
export function connect(view: Rect): Client {
  const url = new URL("ws", location.href);
  url.protocol = location.protocol === "https:" ? "wss:" : "ws:";
  const remember = `session ${wantedRoom || (token ? "" : "main")} ${token}`;
  const client = new Client(url.href, { room: wantedRoom, token, remember, resumeSeconds: Infinity, view });
  client.on("refusal", (_, reason) => toast(reason));
  client.on("announcement", toast);
  tellOfLostClicks(client);
  joinAnewIfForgotten(client);

  // The page came back from the browser's history, or was given another token.
  addEventListener("pageshow", ({ persisted }) => {
    if (persisted) location.reload();
  });
  addEventListener("hashchange", () => void client.leave().then(() => location.reload()));
  return client;
}

function tellOfLostClicks(client: Client): void {
  let told = 0;
  client.on("welcome", () => {
    const lost = client.lostCommands - told;
    told = client.lostCommands;
    if (lost > 0) toast(`the server has restarted, and lost your last ${counted(lost, "click")}`, "long");
  });
}

function joinAnewIfForgotten(client: Client): void {
  let wasForgotten = false;
  client.on("state", (state) => {
    if (state !== "closed") return;
    wasForgotten = client.goodbye?.reason === "SessionGone";
    if (wasForgotten) client.joinAnew();
  });
  client.on("welcome", () => {
    if (wasForgotten) toast("your session had ended, so you have joined as a new player", "long");
    wasForgotten = false;
  });
}
