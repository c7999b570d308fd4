import type { Hit, Types } from "./arena";
import { Camera } from "./camera";
import { offerChat } from "./chat";
import { Controls } from "./controls";
import { byId } from "./dom";
import { Effects } from "./effects";
import { Hud, tellOfKill } from "./hud";
import { InventoryBar } from "./inventory";
import { offerLinkPanel } from "./link-panel";
import { MatchPanel } from "./match-panel";
import { Painter } from "./painter";
import type { Client } from "./tickflock.mjs";
import { readWorld } from "./world";

/** Draws the client's room and reads the player's controls, for as long as the page is open. */
export function play(client: Client<Types>): void {
  // A hidden page has no frames, and its last input would hold.
  document.addEventListener("visibilitychange", () => client.setInput({ Controls: {} }));

  const canvas = byId("arena", HTMLCanvasElement);
  const camera = new Camera();
  const controls = new Controls(canvas);
  const effects = new Effects();
  const painter = new Painter(canvas, camera, effects);
  const hud = new Hud(client);
  const matchPanel = new MatchPanel(client);
  const inventory = new InventoryBar(client);
  offerChat(client);
  offerLinkPanel(client);

  let world = readWorld(client.replica, undefined);

  function showHit({ player, victim: id, victim_player, fatal }: Hit): void {
    const victim = world.fighters.find((fighter) => fighter.id === id);
    if (victim) effects.hit(victim, fatal, victim === world.self);
    const lineOf = (wanted: number) => world.scores.find((line) => line.player === wanted);
    const fallen = fatal ? lineOf(victim_player) : undefined;
    if (fallen) tellOfKill(lineOf(player), fallen);
  }

  client.on("event", (name, fields) => {
    if (name === "Shot") effects.shot(fields, world);
    if (name === "Blast") effects.blast(fields);
    if (name === "Hit") showHit(fields);
  });

  function frame(now: number): void {
    client.setInput({ Controls: controls.read(world.self?.at ?? camera.centre, camera) });
    client.draw(now);
    world = readWorld(client.replica, client.welcome?.player);
    const followed = document.body.classList.contains("watching") ? world.fighters.at(0) : world.self;
    camera.follow(followed?.at ?? camera.centre);
    painter.paint(world, controls, now);
    hud.show(world);
    matchPanel.show(world);
    inventory.show(world.self?.health ? world.self.items : []);
    requestAnimationFrame(frame);
  }
  requestAnimationFrame(frame);

  // For the browser's console.
  Object.assign(window, { tickflock: { client, camera, world: () => world } });
}
