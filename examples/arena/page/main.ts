// The page is the menu until a client has joined. Going back to the menu loads the page afresh.
import type { Types } from "./arena";
import { byId } from "./dom";
import { type Choice, Menu } from "./menu";
import { fetchOffer } from "./offer";
import { play } from "./play";
import { Client } from "./tickflock.mjs";

const sessionKey = "session";
const retryMs = 1000;

const address = new URL("ws", location.href).href.replace(/^http/, "ws");
const token = new URLSearchParams(location.hash.slice(1)).get("token") ?? "";
const menu = new Menu(address, token, (choice) => void join(choice));

async function join(choice: Choice): Promise<void> {
  menu.wait(sessionStorage.getItem(sessionKey) ? "Going back to your room…" : "Finding a room…");
  try {
    const options = { ...choice, token, remember: sessionKey, scene: true, resumeSeconds: Infinity };
    const client = new Client<Types>(address, options);
    await client.ready();
    menu.hide();
    byId("leave", HTMLButtonElement).addEventListener("click", () => void client.leave());
    client.on("state", (state) => state === "closed" && void goToMenu(client));
    play(client);
  } catch (error) {
    menu.show(error instanceof Error ? error.message : String(error));
  }
}

/** The page can be loaded only from a server that answers. */
async function goToMenu({ goodbye }: Client<Types>): Promise<void> {
  const why = goodbye?.reason === "Stopping" ? "the server was restarted" : (goodbye?.text ?? "");
  if (goodbye?.reason !== "Left") sessionStorage.setItem("goodbye", why);
  const pause = () => new Promise((resolve) => setTimeout(resolve, retryMs));
  if (goodbye?.reason === "Stopping") await pause(); // it still answers for a moment
  while (!(await fetchOffer(token))) await pause();
  history.replaceState(null, "", location.pathname + location.hash);
  location.reload();
}

addEventListener("pageshow", ({ persisted }) => {
  if (persisted) location.reload();
});
addEventListener("hashchange", () => location.reload());
// A pinch on a touchpad comes as control and a wheel, and would zoom the whole page.
addEventListener("wheel", (event) => event.ctrlKey && event.preventDefault(), { passive: false });

const goodbye = sessionStorage.getItem("goodbye") ?? "";
sessionStorage.removeItem("goodbye");
const isReload = performance
  .getEntriesByType("navigation")
  .some((entry) => "type" in entry && entry.type !== "navigate");
if (!isReload) sessionStorage.removeItem(sessionKey);
const room = new URLSearchParams(location.search).get("room")?.trim();
if (sessionStorage.getItem(sessionKey)) void join({});
else if (room) void join({ room, joinOptions: menu.profile });
else menu.show(goodbye);
