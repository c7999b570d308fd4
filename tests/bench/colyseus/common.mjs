// Game rules, workload definitions and the little RPC between the three processes.
export const HOST = "127.0.0.1";
export const TICK_RATE = 30;
export const SPEED = 4;
export const ARRIVAL = 0.5;
export const RETARGET_MS = 2000;
export const SPRITE = 0,
  SPRITE2 = 1;

// movers: per client. scenery: movers that never move. minTrip: least distance from a
// target to each of the client's movers. roam: radius around home. window: side of the view.
export const WORKLOADS = {
  crowd: { clients: 100, movers: 10, scenery: 0, size: 256, minTrip: 32 },
  sparse: { clients: 100, movers: 2, scenery: 19800, size: 256, minTrip: 32 },
  world: { clients: 500, movers: 20, scenery: 0, size: 1024, minTrip: 10, roam: 32, window: 96 },
};

/** mulberry32: seeded, uniform in [0, 1). */
export function rng(seed) {
  return () => {
    seed = (seed + 0x6d2b79f5) | 0;
    let t = Math.imul(seed ^ (seed >>> 15), 1 | seed);
    t = (t + Math.imul(t ^ (t >>> 7), 61 | t)) ^ t;
    return ((t ^ (t >>> 14)) >>> 0) / 2 ** 32;
  };
}

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** In a child process: answer bench.mjs's calls, and exit when it is gone. */
export function serve(handlers) {
  process.on("message", async ({ name, arg }) => process.send({ result: await handlers[name](arg) }));
  process.on("disconnect", () => process.exit());
  process.send({});
}
