// npm run bench [MOVERS] [SECONDS]: the game page's frame time while every mover is on screen and moving.
import { cpus } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { launch, openGame } from "../tests/support/browser.mjs";
import { join, leftClick } from "../tests/support/clients.mjs";
import { startServer } from "../tests/support/programs.mjs";
import { until } from "../tests/support/wait.mjs";

const [movers = 10_000, seconds = 10] = process.argv.slice(2).map(Number);
const viewport = { width: 1280, height: 720 };
const worldSize = 256;
const warmUpMs = 2000;

/** Runs in the page, before its own code: times each packet's handler. */
function timePackets() {
  const { addEventListener } = WebSocket.prototype;
  window.packetsMs = 0;
  WebSocket.prototype.addEventListener = function (type, listener) {
    addEventListener.call(this, type, (event) => {
      const start = performance.now();
      listener(event);
      window.packetsMs += performance.now() - start;
    });
  };
}

/** Runs in the page. */
async function measure(seconds) {
  const { tickflock } = window;
  const gl = document.getElementById("movers").getContext("webgl2");
  const renderer =
    gl?.getParameter(gl.getExtension("WEBGL_debug_renderer_info").UNMASKED_RENDERER_WEBGL) ?? "a 2D canvas";
  const { replica, stats } = tickflock.client;
  const [firstTick, firstBytes] = [replica.tick, stats.bytesReceived];
  const times = { frames: [], draws: [] };
  const draw = tickflock.draw.bind(tickflock);
  window.packetsMs = 0;
  tickflock.draw = (now) => {
    const start = performance.now();
    draw(now);
    times.frames.push(start);
    times.draws.push(performance.now() - start);
  };
  await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
  const moving = [...replica].filter((mover) => mover.tick >= replica.tick - 2).length;
  return {
    ...times,
    packetsMs: window.packetsMs,
    renderer,
    moving,
    ticks: replica.tick - firstTick,
    bytes: stats.bytesReceived - firstBytes,
  };
}

function spread(times) {
  const sorted = Float64Array.from(times).sort();
  const rank = (share) => sorted[Math.floor(sorted.length * share)].toFixed(1);
  return `median ${rank(0.5)} ms, 95th percentile ${rank(0.95)} ms`;
}

function report({ frames, draws, packetsMs, renderer, moving, ticks, bytes }, version) {
  console.log(`${movers} movers, ${moving} of them moving at the end, at ${viewport.width} x ${viewport.height}`);
  console.log(`Chromium ${version} on ${cpus().length} x ${cpus()[0].model}`);
  console.log(
    `${/swiftshader|llvmpipe/i.test(renderer) ? "Software rendering, with no GPU" : "Drawn by"}: ${renderer}`,
  );
  console.log(`Script for a frame:  ${spread(draws)}`);
  console.log(`Script for a tick:   mean ${(packetsMs / ticks).toFixed(1)} ms, over ${ticks} ticks and ${bytes} bytes`);
  console.log(
    `Whole frame:         ${spread(frames.slice(1).map((time, at) => time - frames[at]))}, over ${frames.length} frames`,
  );
  if (moving < 0.9 * movers) {
    console.error("The page fell behind and was sent few updates, so these figures are too low. Is the machine busy?");
    process.exitCode = 1;
  }
}

async function run(scope) {
  const server = await startServer(
    scope,
    "--scatter",
    movers,
    "--control",
    "shared",
    "--world-size",
    worldSize,
    "--seed",
    1,
  );
  const browser = await launch();
  scope.after(() => browser.close());
  const page = await openGame(scope, browser, server, { device: { viewport }, before: timePackets });
  await page.mouse.move(viewport.width / 2, viewport.height / 2);
  await page.mouse.wheel(0, 5000);
  await until(async () => (await page.evaluate(() => window.tickflock.client.replica.size)) === movers);

  // From one corner to the opposite one and back, so that hardly any arrive.
  const driver = await join(scope, server, { view: { minX: 9999, minY: 9999, maxX: 9999, maxY: 9999 } });
  let corner = worldSize / 2;
  const order = () => leftClick(driver, (corner = -corner), corner);
  const orders = setInterval(order, 1000);
  scope.after(() => clearInterval(orders));
  order();
  await sleep(warmUpMs);
  report(await page.evaluate(measure, seconds), browser.version());
}

const endings = [];
try {
  await run({ after: (ending) => endings.unshift(ending) });
} finally {
  for (const ending of endings) await ending();
}
