import { Camera } from "./camera";
import { Controls } from "./controls";
import { byId } from "./dom";
import { Effects } from "./effects";
import { Hud, tellOfKill } from "./hud";
import { offerLinkPanel } from "./link-panel";
import { Painter } from "./painter";
import { Client } from "./tickflock.mjs";
import { type Events, readWorld } from "./world";

const client = new Client(new URL("ws", location.href).href.replace(/^http/, "ws"), {
  scene: true,
  room: new URLSearchParams(location.search).get("room") ?? "",
  token: new URLSearchParams(location.hash.slice(1)).get("token") ?? "",
  resumeSeconds: Infinity,
});
client.on("state", (state) => {
  if (state === "closed" && client.goodbye?.reason === "SessionGone") client.joinAnew();
});
addEventListener("pagehide", () => void client.leave());
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) location.reload();
});

// A hidden page has no frames, and its last input would hold.
document.addEventListener("visibilitychange", () => client.setInput({ Controls: {} }));

const canvas = byId("arena", HTMLCanvasElement);
const camera = new Camera();
const controls = new Controls(canvas);
const effects = new Effects();
const painter = new Painter(canvas, camera, effects);
const hud = new Hud(client);
offerLinkPanel(client);

let world = readWorld(client.replica, undefined);

function showHit({ player, victim: id, fatal }: Events["Hit"]): void {
  const victim = world.fighters.find((fighter) => fighter.id === id);
  const attacker = world.fighters.find((fighter) => fighter.player === player);
  if (victim) effects.hit(victim, fatal, victim === world.self);
  if (victim && fatal) tellOfKill(attacker, victim);
}

client.on("event", (name, fields: unknown) => {
  if (name === "Shot") effects.shot(fields as Events["Shot"], world);
  if (name === "Blast") effects.blast(fields as Events["Blast"]);
  if (name === "Hit") showHit(fields as Events["Hit"]);
});

function frame(now: number): void {
  client.setInput({ Controls: controls.read(world.self?.at ?? camera.centre, camera) });
  client.draw(now);
  world = readWorld(client.replica, client.welcome?.player);
  camera.follow(world.self?.at ?? camera.centre);
  painter.paint(world, controls, now);
  hud.show(world);
  requestAnimationFrame(frame);
}
requestAnimationFrame(frame);

// For the browser's console.
Object.assign(window, { tickflock: { client, camera, world: () => world } });
