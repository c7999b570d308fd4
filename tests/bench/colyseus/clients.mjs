// The client process. Everyone joins with the official SDK. Client 0 decodes; the rest only count bytes.
import { Callbacks, Client } from "@colyseus/sdk";
import { HOST, RETARGET_MS, SPEED, SPRITE2, rng, serve, sleep } from "./common.mjs";

const players = [],
  timers = [];
let w,
  decoder,
  decodedUpdates = 0;

function randomPoint({ random, home }) {
  if (!w.roam) return [random() * w.size, random() * w.size];
  const r = w.roam * Math.sqrt(random()),
    angle = 2 * Math.PI * random();
  return [home.x + r * Math.cos(angle), home.y + r * Math.sin(angle)];
}

// A sink cannot see its movers, so it dead-reckons them to pick a target far enough from all.
function retarget(p) {
  const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
  let target,
    tries = 0;
  do target = randomPoint(p);
  while (++tries < 1000 && p.movers.some((m) => distance(m, target) < w.minTrip));
  p.room.send("move", target);
  p.movers = p.movers.map((m) => {
    const k = Math.min(1, (SPEED * RETARGET_MS) / 1000 / distance(m, target));
    return m.map((v, i) => v + (target[i] - v) * k);
  });
}

async function join(sdk, index) {
  const random = rng(w.seed * 100003 + index + 1),
    margin = w.roam ?? 0;
  const home = { x: margin + random() * (w.size - 2 * margin), y: margin + random() * (w.size - 2 * margin) };
  const room = await sdk.join("game", home);
  const p = { room, random, home, bytes: 0, lastFullState: 0, counting: false, counted: null };
  if (index > 0) room.serializer.setState = room.serializer.patch = () => {};

  const { events } = room.connection,
    deliver = events.onmessage;
  events.onmessage = (event) => {
    const code = new Uint8Array(event.data)[0];
    if (code === 14 /* ROOM_STATE */) p.lastFullState = event.data.byteLength;
    if (p.counting && code !== 13 /* ROOM_DATA: our begin and end marks */) p.bytes += event.data.byteLength;
    try {
      deliver(event);
    } catch {
      p.decodeErrors = (p.decodeErrors ?? 0) + 1;
    }
  };
  room.onMessage("begin", () => (p.counting = true));
  room.onMessage("end", () => ((p.counting = false), (p.counted = p.bytes), (p.bytes = 0)));
  await new Promise((resolve) => room.onStateChange.once(resolve));
  p.movers = Array.from({ length: w.movers }, () => randomPoint(p));
  return p;
}

serve({
  async join(options) {
    w = options;
    const sdk = new Client(`ws://${HOST}:${w.port}`);
    for (let i = 0; i < w.clients; i += 25) {
      const batch = Array.from({ length: Math.min(25, w.clients - i) }, (_, k) => join(sdk, i + k));
      players.push(...(await Promise.all(batch)));
    }
    decoder = players[0];
    const callbacks = Callbacks.get(decoder.room);
    callbacks.onAdd("movers", (mover) => callbacks.onChange(mover, () => decoder.counting && decodedUpdates++));
    for (const p of players) for (const point of p.movers) p.room.send("spawn", point);
    return decoder.room.sessionId;
  },

  play() {
    // clicks are spread evenly over the 2 s
    players.forEach((p, i) =>
      timers.push(
        setTimeout(
          () => {
            retarget(p);
            timers.push(setInterval(retarget, RETARGET_MS, p));
          },
          (i * RETARGET_MS) / players.length,
        ),
      ),
    );
  },

  stop() {
    // no more clicks, except one short trip that must end in Sprite2
    timers.splice(0).forEach(clearTimeout);
    const { x, y } = decoder.home;
    decoder.room.send("spawn", [x, y]);
    decoder.room.send("move", [x < w.size / 2 ? x + 2 : x - 2, y]);
  },

  async collect() {
    for (let i = 0; i < 100 && players.some((p) => p.counted === null); i++) await sleep(50);
    const done = players.filter((p) => p.counted !== null);
    const result = {
      clients: done.length,
      bytes: done.reduce((n, p) => n + p.counted, 0),
      decoderBytes: decoder.counted,
      decodedUpdates,
    };
    for (const p of players) p.counted = null;
    decodedUpdates = 0;
    return result;
  },

  verify(expected) {
    if (!expected) return { stateMatches: false, disconnected: true };
    const { movers } = decoder.room.state;
    const tolerance = w.fields === "q16" ? w.size / 65535 / 2 + 1e-9 : 1e-4; // rounding to the wire type
    const wrong = expected.filter(([id, x, y, direction, sprite]) => {
      const m = movers.get(id);
      return !(
        m &&
        m.sprite === sprite &&
        Math.abs(m.direction - direction) <= 1e-4 &&
        Math.abs(m.x - x) <= tolerance &&
        Math.abs(m.y - y) <= tolerance
      );
    }).length;
    return {
      stateMatches: wrong === 0 && movers.size === expected.length,
      expected: expected.length,
      held: movers.size,
      wrong,
      sawSprite2: [...movers.values()].some((m) => m.sprite === SPRITE2),
      decodeErrors: decoder.decodeErrors ?? 0,
    };
  },

  // The decoding client stops reading its socket while the last client spawns 4 movers a second.
  async stall(seconds) {
    const { ws } = decoder.room.connection.transport,
      other = players.at(-1);
    const spawner = setInterval(() => other.room.send("spawn", randomPoint(other)), 250);
    ws.pause();
    await sleep(seconds * 1000);
    clearInterval(spawner);
    ws.resume();
    return { stalledSeconds: seconds };
  },

  // The decoding client's socket is cut; the SDK reconnects by itself.
  async reconnect() {
    const { room } = decoder,
      start = performance.now();
    const back = new Promise((resolve) => room.onReconnect.once(() => room.onStateChange.once(() => resolve(true))));
    room.connection.transport.ws.terminate();
    const reconnected = await Promise.race([back, sleep(10000).then(() => false)]);
    return { reconnected, ms: performance.now() - start, resyncBytes: reconnected ? decoder.lastFullState : 0 };
  },
});
