// The game, as a Colyseus room.
import { Room } from "@colyseus/core";
import { Encoder, StateView, schema, t } from "@colyseus/schema";
import { ARRIVAL, SPEED, SPRITE, SPRITE2, TICK_RATE, rng } from "./common.mjs";

Encoder.BUFFER_SIZE = 4 * 1024 * 1024; // holds a full state, or one tick of every view's patch
const CELL = 16;

export function defineGame(w) {
  const small = w.fields === "q16";
  const coordinate = () => (small ? t.quantized({ min: 0, max: w.size }) : t.float32());
  const Mover = schema(
    {
      x: coordinate(),
      y: coordinate(),
      direction: small ? t.quantized({ min: 0, max: 360, bits: 8, mode: "wrap" }) : t.float32(),
      sprite: t.uint8(),
    },
    "Mover",
  );
  const State = schema({ movers: w.window ? t.map(Mover).view() : t.map(Mover) }, "State");

  // Interest: each grid cell lists the players whose window comes within one unit of it.
  const half = w.window / 2,
    columns = w.size / CELL;
  const column = (v) => Math.max(0, Math.min(columns - 1, Math.floor(v / CELL)));
  const sees = (p, x, y) => Math.abs(x - p.x) <= half && Math.abs(y - p.y) <= half;
  const inWorld = (x, y) => x >= 0 && x <= w.size && y >= 0 && y <= w.size;

  return class Game extends Room {
    state = new State();
    autoDispose = false;
    random = rng(w.seed);
    all = []; // the simulation runs on plain objects; `net` is the replicated copy
    moving = [];
    grid = Array.from({ length: columns * columns }, () => []);
    onTick = () => {};

    messages = {
      spawn: (client, [x, y]) => {
        // right click
        if (inWorld(x, y)) client.userData.movers.push(this.spawn(x, y));
      },
      move: (client, [x, y]) => {
        // left click
        if (!inWorld(x, y)) return;
        for (const m of client.userData.movers) {
          (m.tx = x), (m.ty = y);
          m.net.direction = (Math.atan2(y - m.y, x - m.x) * 180) / Math.PI; // constant on a straight line
          if (!m.moving) (m.moving = true), this.moving.push(m);
        }
      },
    };

    onCreate() {
      for (let i = 0; i < w.scenery; i++) this.spawn(this.random() * w.size, this.random() * w.size);
      this.setFixedTimestep(({ dt }) => {
        const start = performance.now();
        const moved = this.moving.length;
        const updates = this.step(dt);
        const stepped = performance.now();
        this.broadcastPatch();
        this.onTick(start, stepped, moved, updates);
      }, TICK_RATE);
      // One patch per tick, sent above. Must come after setFixedTimestep(): before it,
      // Colyseus starts a second clock timer that takes time away from the fixed step.
      this.patchRate = null;
    }

    onJoin(client, { x, y }) {
      const player = (client.userData = { x, y, movers: [], view: null });
      if (!w.window) return;
      player.view = client.view = new StateView();
      for (let cy = column(y - half - 1); cy <= column(y + half + 1); cy++)
        for (let cx = column(x - half - 1); cx <= column(x + half + 1); cx++) this.grid[cy * columns + cx].push(player);
      for (const m of this.visibleTo(player)) player.view.add(m.net);
    }

    onDrop(client) {
      this.drops = (this.drops ?? 0) + 1;
      this.allowReconnection(client, 30);
    }

    visibleTo(player) {
      return w.window ? this.all.filter((m) => sees(player, m.x, m.y)) : this.all;
    }

    spawn(x, y) {
      const net = new Mover({ x, y, direction: this.random() * 360, sprite: SPRITE });
      const m = { id: String(this.all.length), x, y, tx: x, ty: y, moving: false, net };
      this.all.push(m);
      this.state.movers.set(m.id, net);
      if (w.window) this.updateViews(m, NaN, NaN);
      return m;
    }

    /** Moves every mover one tick; returns the number of (client, changed mover) pairs. */
    step(dt) {
      let updates = 0,
        kept = 0;
      for (const m of this.moving) {
        const { x, y, net } = m;
        const dx = m.tx - x,
          dy = m.ty - y,
          distance = Math.sqrt(dx * dx + dy * dy);
        const k = distance > 0 ? (SPEED * dt) / distance : 0;
        if (dx !== 0) net.x = m.x = x + dx * k;
        if (dy !== 0) net.y = m.y = y + dy * k;
        if (distance > ARRIVAL) this.moving[kept++] = m;
        else (m.moving = false), (net.sprite = SPRITE2);
        updates += w.window ? this.updateViews(m, x, y) : this.clients.length;
      }
      this.moving.length = kept;
      return updates;
    }

    /** Touches a StateView only when the mover crosses its edge; returns the watcher count. */
    updateViews(m, oldX, oldY) {
      let watchers = 0;
      for (const p of this.grid[column(m.y) * columns + column(m.x)]) {
        const now = sees(p, m.x, m.y);
        if (now) watchers++;
        if (now !== sees(p, oldX, oldY)) now ? p.view.add(m.net) : p.view.remove(m.net);
      }
      return watchers;
    }
  };
}
