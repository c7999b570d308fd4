// The page is the menu until a client has joined. Going back to the menu loads the page afresh.
import type { Types } from "./arena";
import { byId } from "./dom";
import { type Choice, Menu } from "./menu";
import { play } from "./play";
import { Client } from "./tickflock.mjs";

const address = new URL("ws", location.href).href.replace(/^http/, "ws");
const token = new URLSearchParams(location.hash.slice(1)).get("token") ?? "";
const menu = new Menu(address, token, (choice) => void join(choice));

async function join(choice: Choice): Promise<void> {
  menu.wait(choice.session ? "Going back to your room…" : "Finding a room…");
  try {
    const client = new Client<Types>(address, { ...choice, token, scene: true, resumeSeconds: Infinity });
    await client.ready();
    menu.hide();
    stayIn(client);
    play(client);
  } catch (error) {
    menu.show(error instanceof Error ? error.message : String(error));
  }
}

/** Keeps the player's seat over a reload, and goes back to the menu when the session ends. */
function stayIn(client: Client<Types>): void {
  addEventListener("pagehide", () => {
    if (client.state === "playing" || client.state === "resuming")
      sessionStorage.setItem("session", client.exportSession());
  });
  byId("leave", HTMLButtonElement).addEventListener("click", () => void client.leave());
  client.on("state", (state) => {
    if (state !== "closed") return;
    if (client.goodbye?.reason !== "Left") sessionStorage.setItem("goodbye", client.goodbye?.text ?? "");
    history.replaceState(null, "", location.pathname + location.hash);
    location.reload();
  });
}

function takeStored(key: string): string | null {
  const value = sessionStorage.getItem(key);
  sessionStorage.removeItem(key);
  return value;
}

addEventListener("pageshow", ({ persisted }) => {
  if (persisted) location.reload();
});

const session = takeStored("session");
const room = new URLSearchParams(location.search).get("room");
const isReload = performance
  .getEntriesByType("navigation")
  .some((entry) => "type" in entry && entry.type !== "navigate");
if (session && isReload) void join({ session });
else if (room) void join({ room, joinOptions: menu.profile });
else menu.show(takeStored("goodbye") ?? "");
