// ./dev bench edit: how long from saving a file of a new game until its open page plays the new build.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { launch } from "../tests/support/browser.mjs";
import { NewGame, freePort, playing } from "../tests/support/new-game.mjs";
import { until } from "../tests/support/wait.mjs";

const targetSeconds = 10;
const rounds = 3;
/** With these the schema has over ten times its components, and all that may be replicated. */
const manyTables = Array.from(
  { length: 59 },
  (_, n) => `table More${n} (component, replicate) { a: int; b: float; }`,
).join("\n");
/** Each adds something after a text of its file. */
const edits = [
  {
    name: "a system of the server's",
    isSystem: true,
    file: "src/rules.cpp",
    at: "coin_count = ",
    put: (text) => `${text}1 + `,
  },
  { name: "a shared system", isSystem: true, file: "src/shared.cpp", at: "speed = ", put: (text) => `${text}1 + ` },
  { name: "the page", file: "page/painter.ts", at: "sparkleMs = ", put: (text) => `${text}1 + ` },
  { name: "the schema", file: "timed.fbs", at: "coins: uint;", put: (text, round) => `${text} more${round}: int;` },
];

const folder = mkdtempSync(join(tmpdir(), "tickflock-edit-"));
const game = new NewGame(folder, "timed");
const browser = await launch();
const page = await browser.newPage({ viewport: { width: 640, height: 400 } });
let round = 0;

async function secondsUntilPlayed(change) {
  await page.evaluate(() => (window.isOld = true));
  const start = performance.now();
  await change();
  const isPlayingAnew = () => !window.isOld && window.client?.whyNotPredicting() === "";
  await until(() => page.evaluate(isPlayingAnew).catch(() => false));
  const seconds = (performance.now() - start) / 1000;
  await page.waitForTimeout(4000); // the bots are built last
  return seconds;
}

async function measure(title) {
  for (const { name, isSystem, file, at, put } of edits) {
    const times = [];
    while (times.length < rounds)
      times.push(await secondsUntilPlayed(() => game.edit(file, at, put(at, ++round), playing)));
    const slowest = Math.max(...times);
    console.log(`${title}, ${name}: ${Math.min(...times).toFixed(1)} to ${slowest.toFixed(1)} s`);
    if (isSystem && slowest > targetSeconds) process.exitCode = 1;
  }
}

try {
  const port = await freePort();
  const first = await secondsUntilPlayed(() =>
    game.run(port, playing).then(() => page.goto(`http://127.0.0.1:${port}/`)),
  );
  console.log(`the first ./dev run: ${first.toFixed(1)} s`);
  await measure("5 components");
  await secondsUntilPlayed(() => game.edit("timed.fbs", "table CoinTaken", `${manyTables}\ntable CoinTaken`, playing));
  await measure("64 components");
} finally {
  await browser.close();
  await game.stop();
  rmSync(folder, { recursive: true });
}
