// The server process: one room, plus the measurements taken around it.
import { Server, matchMaker } from "@colyseus/core";
import { WebSocketTransport } from "@colyseus/ws-transport";
import WebSocket from "ws";
import { HOST, serve, sleep } from "./common.mjs";
import { defineGame } from "./room.mjs";

globalThis.WebSocket ??= WebSocket; // Colyseus 0.18 reads this Node 22 global when a client reconnects

let room;
const nextTick = () => new Promise((resolve) => (room.onTick = resolve));
const cpuMs = ({ user, system }) => (user + system) / 1000;

serve({
  async listen(w) {
    const transport = new WebSocketTransport();
    const server = new Server({ transport, greet: false, gracefullyShutdown: false });
    server.define("game", defineGame(w));
    await server.listen(0, HOST);
    room = matchMaker.getLocalRoomById((await matchMaker.createRoom("game", {})).roomId);
    return transport.server.address().port;
  },

  // The marks travel in the same stream as the patches, so clients count exactly these ticks.
  async measure(seconds) {
    const times = [],
      sum = { step: 0, moved: 0, updates: 0 };
    let maxQueued = 0;
    await nextTick();
    room.broadcast("begin");
    const cpuBefore = process.cpuUsage(),
      begin = performance.now();
    await new Promise((resolve) => {
      room.onTick = (start, stepped, moved, updates) => {
        const now = performance.now();
        times.push(now - start);
        (sum.step += stepped - start), (sum.moved += moved), (sum.updates += updates);
        if (times.length % 10 === 0)
          for (const c of room.clients) maxQueued = Math.max(maxQueued, c.ref.bufferedAmount);
        if (now - begin >= seconds * 1000) resolve();
      };
    });
    const cpu = process.cpuUsage(cpuBefore),
      elapsed = (performance.now() - begin) / 1000;
    room.onTick = () => {};
    room.broadcast("end");
    const ticks = times.sort((a, b) => a - b).length;
    return {
      seconds: elapsed,
      ticks,
      tickRate: ticks / elapsed,
      cpuMsPerTick: cpuMs(cpu) / ticks,
      sysMsPerTick: cpu.system / 1000 / ticks,
      gameMsPerTick: sum.step / ticks,
      p50TickMs: times[Math.ceil(ticks * 0.5) - 1],
      p99TickMs: times[Math.ceil(ticks * 0.99) - 1],
      movingPerTick: sum.moved / ticks,
      entityUpdates: sum.updates,
      rssMB: process.memoryUsage.rss() / 2 ** 20,
      maxQueuedBytes: maxQueued,
      drops: room.drops ?? 0,
    };
  },

  async ticks(count) {
    while (count--) await nextTick();
  },

  async halt() {
    for (const m of room.moving.splice(0)) m.moving = false;
    await nextTick();
    await sleep(200);
  },

  // What a client should hold, found by a plain scan: not through the grid or the StateView.
  expected(sessionId) {
    const client = room.clients.get(sessionId);
    return client ? room.visibleTo(client.userData).map((m) => [m.id, m.x, m.y, m.net.direction, m.net.sprite]) : null;
  },
});
