// Runs the real programs on loopback. Each ends with its `scope`: a test, or anything else with after().
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { until } from "./wait.mjs";

export const root = fileURLToPath(new URL("../../../../", import.meta.url));
export const bin = process.env.TICKFLOCK_BIN ?? join(root, "build", "bin");
// The programs would take these as their settings.
for (const name of Object.keys(process.env)) if (/^(TICKFLOCK|AGONES)_/.test(name)) delete process.env[name];

function start(scope, program, flags) {
  const child = spawn(join(bin, program), flags.map(String), { stdio: ["ignore", "ignore", "pipe"] });
  const running = {
    log: "",
    ended: false,
    signal: (signal) => child.kill(signal),
    async stop(signal) {
      if (running.ended) return;
      child.kill(signal);
      await once(child, "close");
    },
  };
  child.stderr.on("data", (text) => (running.log += text));
  child.on("error", (error) => (running.log += error.message));
  child.on("close", () => (running.ended = true));
  scope.after(() => running.stop("SIGKILL"));
  return running;
}

export const startServer = (scope, ...flags) => startGame(scope, "tickflock-server", ...flags);

export const startGame = (scope, program, ...flags) => serve(scope, program, [], flags);

export const startReplay = (scope, program, file, ...flags) =>
  serve(scope, program, ["replay", file, "--serve"], flags);

async function serve(scope, program, command, flags) {
  const server = start(scope, program, [...command, "--bind", "127.0.0.1", "--port", 0, "--admin-port", 0, ...flags]);
  const [, port, adminPort] = await until(() => {
    if (server.ended) throw new Error(`the server ended: ${server.log}`);
    return /listening on port (\d+) .*admin port (\d+)\D/.exec(server.log);
  });
  const adminUrl = `http://127.0.0.1:${adminPort}/`;
  const api = async (path) => (await fetch(`${adminUrl}api/rooms/${path}`)).json();
  return {
    port: Number(port),
    adminPort: Number(adminPort),
    adminUrl,
    api,
    stop: server.stop,
    signal: server.signal,
    /** Another with the same flags and ports, once this has stopped. */
    startAgain: (...more) =>
      serve(scope, program, command, [...flags, "--port", port, "--admin-port", adminPort, ...more]),
    entities: async (search = "", room = "main") =>
      (await api(`${room}/entities?limit=1000&search=${search}`)).entities,
    startBots: (...more) => start(scope, "tickflock-bots", ["--connect", `udp://127.0.0.1:${port}`, ...more]),
    start: (bots, ...more) => start(scope, bots, ["--connect", `udp://127.0.0.1:${port}`, ...more]),
    post: (path) => fetch(`${adminUrl}api/${path}`, { method: "POST" }),
  };
}

export function temporaryFolder(scope) {
  const folder = mkdtempSync(join(tmpdir(), "tickflock-web-"));
  scope.after(() => rmSync(folder, { recursive: true, maxRetries: 5 }));
  return folder;
}

export function temporaryFile(scope, name, content) {
  const folder = temporaryFolder(scope);
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

export async function startServerWithTokens(scope, program = "tickflock-server", ...others) {
  const secret = temporaryFile(scope, "secret", "a secret that only this one test ever uses");
  const flags = ["--join-secret-file", secret];
  const mint = (...more) =>
    execFileSync(join(bin, "tickflock-server"), ["token", ...flags, ...more], { encoding: "utf8" }).trim();
  const server = await startGame(scope, program, ...flags, ...others);
  /** Makes every token so far as useless as an expired one, with no wait for a clock. */
  const changeSecret = async () => {
    const headers = { Authorization: `Bearer ${mint("--player", "probe")}` };
    writeFileSync(secret, "another secret, which no token was made with");
    server.signal("SIGHUP");
    await until(
      async () => !(await (await fetch(`http://127.0.0.1:${server.port}/rooms`, { headers })).json()).can_join,
    );
  };
  return { ...server, mint, changeSecret };
}
