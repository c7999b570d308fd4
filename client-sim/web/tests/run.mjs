// Runs the test files one at a time, which Node 18 has no flag for. Names given as arguments narrow them.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const fileTimeoutMs = 480_000;
const alsoInFirefox = /^(game|game-sessions|arena-page|inspector|inspector-map|replay)\.test/;
const here = fileURLToPath(new URL(".", import.meta.url));
const wanted = process.argv.slice(2);
const files = readdirSync(here).filter(
  (file) => file.endsWith(".test.mjs") && (wanted.length === 0 || wanted.some((name) => file.includes(name))),
);
const runs = [
  ...files.map((file) => [file, "chromium"]),
  ...files.filter((file) => alsoInFirefox.test(file)).map((file) => [file, "firefox"]),
];
const failed = runs.filter(([file, browser]) => {
  console.log(`${file}, with ${browser}`);
  const options = { stdio: "inherit", timeout: fileTimeoutMs, env: { ...process.env, TEST_BROWSER: browser } };
  return spawnSync(process.execPath, ["--test", "--test-reporter=spec", join(here, file)], options).status !== 0;
});
if (failed.length !== 0) console.error(`failed: ${failed.map((run) => run.join(" with ")).join(", ")}`);
process.exitCode = files.length === 0 || failed.length !== 0 ? 1 : 0;
