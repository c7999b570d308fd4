// A project that tickflock-new has made from an installation, and its ./dev run.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { call, installInto } from "./installed.mjs";
import { until } from "./wait.mjs";

const buildPatienceMs = 200_000;
/** What ./dev run says once a server is up. */
export const playing = /dev: playing at http/;

export async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

export class NewGame {
  log = "";

  constructor(parent, name) {
    call(parent, join(installInto(parent), "bin/tickflock-new"), name);
    this.folder = join(parent, name);
  }

  /** Each of these two resolves when ./dev run has said something that matches. */
  run(port, pattern) {
    const flags = ["--bind", "127.0.0.1", "--port", port, "--admin-port", 0];
    this.child = spawn("./dev", ["run", ...flags], { cwd: this.folder, stdio: ["ignore", "pipe", "pipe"] });
    for (const stream of [this.child.stdout, this.child.stderr]) stream.on("data", (text) => (this.log += text));
    return this.says(pattern);
  }

  edit(file, from, to, pattern) {
    const path = join(this.folder, file);
    const text = readFileSync(path, "utf8");
    if (!text.includes(from)) throw new Error(`${file} has no ${from}`);
    writeFileSync(path, text.replace(from, to));
    return this.says(pattern);
  }

  async says(pattern) {
    const start = this.log.length;
    const hasSaid = () => pattern.test(this.log.slice(start));
    await until(() => hasSaid() || this.child.exitCode !== null, buildPatienceMs).catch(() => undefined);
    if (!hasSaid()) throw new Error(`no ${pattern} in:\n${this.log}`);
  }

  /** Asks the inspector of the server that started last about the main room. */
  async api(path, options) {
    const [, inspector] = [...this.log.matchAll(/inspector.*?(http:\/\/127\S+)/gi)].at(-1);
    return (await fetch(new URL(`api/rooms/main/${path}`, inspector), options)).json();
  }

  /** Resolves to its status once it and all that it started have closed their output. */
  async stop() {
    if (this.child?.exitCode === null && this.child.kill()) await once(this.child, "close");
    return this.child?.exitCode;
  }
}
