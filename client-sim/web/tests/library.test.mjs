// The library on Node, against the real server.
import assert from "node:assert/strict";
import { webcrypto } from "node:crypto";
import { test } from "node:test";
import { Client, Interpolator, maxPendingCommands } from "./support/library.mjs";
import { connect, join, leftClick, record, rightClick } from "./support/clients.mjs";
import { startServer, startServerWithTokens } from "./support/programs.mjs";
import { startProxy } from "./support/proxy.mjs";
import { until } from "./support/wait.mjs";

const range = (from, count) => Array.from({ length: count }, (_, at) => from + at);
const around = (x, y) => ({ minX: x - 10, minY: y - 10, maxX: x + 10, maxY: y + 10 });

test("one player's mover appears, moves and goes for another", async (t) => {
  const server = await startServer(t);
  const [player, watcher] = [await join(t, server), await join(t, server)];
  rightClick(player, 1.5, -2);
  const mover = await until(() => [...watcher.replica][0]);
  assert.deepEqual(mover.get("Position"), { x: 1.5, y: -2 });
  assert.deepEqual(mover.get("Owner"), { player: player.welcome.player });
  leftClick(player, 1.5, 0);
  await until(() => mover.get("Sprite").name === "Sprite2");
  assert.deepEqual(mover.get("Direction"), { degrees: 90 });
  await player.leave();
  assert.equal(player.goodbye.reason, "Left");
  await until(() => watcher.replica.size === 0);
});

test("a burst larger than the stream's window is applied, and the crowd ends where the server has it", async (t) => {
  const server = await startServer(t, "--max-movers", 1000);
  const client = await join(t, server);
  for (const at of range(0, 1000)) rightClick(client, (at % 40) / 10, at / 250);
  leftClick(client, -1, -1);
  await until(() => [...client.replica].filter((mover) => mover.get("Sprite").name === "Sprite2").length === 1000);
  for (const { id, components } of await server.entities()) {
    const { x, y } = client.replica.find(id).get("Position");
    assert.ok(Math.hypot(x - components.Position.x, y - components.Position.y) < 1 / 128, `entity ${id}`);
  }
});

test("a refused command says why, and the client plays on", async (t) => {
  const client = await join(t, await startServer(t));
  const refusals = record(client, "refusal", (command, reason) => `${command} ${reason}`);
  rightClick(client, NaN, 0);
  rightClick(client, 0, 0);
  await until(() => client.replica.size === 1 && refusals.length === 1);
  assert.match(refusals[0], /^1 MouseDown.x is not a finite number/);
});

test("the queue of commands has a limit", async (t) => {
  const client = await join(t, await startServer(t));
  for (let sent = 0; sent < maxPendingCommands; sent++) client.send({ LeftMouse: {} });
  assert.throws(() => client.send({ LeftMouse: {} }), /65536 are waiting/);
});

test("the view decides what is held, and an entity that enters it again does not slide", async (t) => {
  const server = await startServer(t, "--world-size", 1024);
  const [player, watcher] = [await join(t, server), await join(t, server, { view: around(300, 300) })];
  const motion = new Interpolator(watcher, ["Position.x"]);
  rightClick(player, 300, 300);
  await until(() => watcher.replica.size === 1);
  watcher.setView(around(-300, -300));
  await until(() => watcher.replica.size === 0);
  leftClick(player, 302, 300);
  await until(() => [...player.replica][0]?.get("Sprite").name === "Sprite2");
  watcher.setView(around(300, 300));
  const mover = await until(() => [...watcher.replica][0]);
  assert.ok(mover.get("Position").x > 301);
  assert.deepEqual([...motion.sampleAt(mover.tick - 30)][0].values, [mover.get("Position").x]);
});

test("resuming loses and repeats no command or notice, and keeps the entities", async (t) => {
  const server = await startServer(t);
  const proxy = await startProxy(t, server.port);
  const client = await join(t, proxy);
  const { player } = client.welcome;
  const [applied, refused] = [record(client, "applied"), record(client, "refusal")];
  const removed = record(client.replica, "remove");
  const clickTwice = () => [rightClick(client, 0, 0), rightClick(client, NaN, 0)];
  for (const round of range(1, 3)) {
    // Two that are applied without the client hearing of it, then two that never reach the server.
    proxy.deaf = true;
    const [, last] = clickTwice();
    await until(async () => (await server.api("main/clients")).clients[0].commands === last);
    proxy.cut();
    proxy.deaf = false;
    clickTwice();
    await until(
      () => client.stats.resumes === round && refused.length >= round * 2 && client.replica.size >= round * 2,
    );
  }
  await until(() => client.pendingCommands === 0);
  assert.deepEqual(applied, range(1, 12));
  assert.deepEqual(refused, [2, 4, 6, 8, 10, 12]);
  assert.deepEqual([client.welcome.player, (await server.entities()).length, removed], [player, 6, []]);
});

test("a session that has expired says so, and the client can join anew", async (t) => {
  const server = await startServer(t, "--resume-seconds", 0.2);
  const proxy = await startProxy(t, server.port);
  const client = await join(t, proxy);
  const { player } = client.welcome;
  rightClick(client, 0, 0);
  await until(() => client.replica.size === 1);
  const states = record(client, "state");
  proxy.refusing = true;
  proxy.cut();
  await until(async () => (await server.api("main/clients")).total === 0);
  proxy.refusing = false;
  await assert.rejects(client.ready(), ({ cause }) => cause.reason === "SessionGone");
  client.joinAnew();
  await client.ready();
  assert.deepEqual(states, ["resuming", "closed", "joining", "playing"]);
  assert.deepEqual([client.welcome.player !== player, client.replica.size, rightClick(client, 0, 0)], [true, 0, 1]);
  await until(() => client.replica.size === 1);
});

test("it gives up on a server that is not there, or does not come back in time", async (t) => {
  const proxy = await startProxy(t, (await startServer(t)).port);
  const joined = await join(t, proxy, { resumeSeconds: 0.3 });
  proxy.refusing = true;
  proxy.cut();
  await assert.rejects(connect(t, proxy).ready(), /cannot reach ws:/);
  await until(() => joined.state === "closed");
  assert.equal(joined.goodbye.reason, "Unreachable");
});

test("a token opens its room, and a join without one is refused", async (t) => {
  const server = await startServerWithTokens(t);
  await assert.rejects(connect(t, server).ready(), ({ cause }) => cause.reason === "Denied");
  const client = await join(t, server, { token: server.mint("--player", "ada", "--room", "den") });
  assert.equal(client.welcome.room, "den");
  assert.throws(() => connect(t, server, { room: "no spaces" }), /a room's name is 1 to 32/);
});

test("a token may be longer than a packet, up to 4,096 bytes", async (t) => {
  const server = await startServerWithTokens(t);
  const token = server.mint("--player", "ada", "--token-audience", "x".repeat(2900));
  assert.ok(token.length > 3900);
  assert.equal((await join(t, server, { token })).state, "playing");
  assert.throws(() => connect(t, server, { token: "x".repeat(4097) }), /at most 4096/);
});

test("another client resumes an exported session, and sends the commands that were waiting", async (t) => {
  const server = await startServer(t);
  const first = await join(t, server, { room: "den" });
  rightClick(first, 1, 1);
  const session = first.exportSession();
  first.close();
  const second = await join(t, server, { session });
  assert.deepEqual(
    [second.welcome.player, second.welcome.room, rightClick(second, 2, 2)],
    [first.welcome.player, "den", 2],
  );
  await until(() => second.replica.size === 2 && second.pendingCommands === 0);
  for (const damaged of ["!", session.slice(0, 100)]) {
    assert.throws(() => connect(t, server, { session: damaged }), /exported session is damaged/);
  }
  assert.throws(() => connect(t, server).exportSession(), /before the welcome/);
});

test("options from an empty query or storage are as if left out", async (t) => {
  const client = await join(t, await startServer(t), { room: null, token: null, session: null });
  assert.equal(client.welcome.room, "main");
});

test("a socket that cannot be made is a goodbye that says why, and leaving before it opens is at once", async (t) => {
  const failing = connect(
    t,
    { port: 1 },
    {
      WebSocket: function () {
        throw new Error("not from this page");
      },
    },
  );
  await assert.rejects(failing.ready(), /cannot connect to ws:.*not from this page/);
  const early = connect(t, await startServer(t));
  void early.leave();
  assert.equal(early.state, "closed");
});

test("an address is read as the native clients read it", async (t) => {
  const dialled = async (address, count = 1) => {
    const urls = [];
    class Refusing {
      constructor(url) {
        urls.push(url);
      }
      addEventListener = (type, listener) => type === "error" && setTimeout(listener);
      close() {}
    }
    const client = new Client(address, { WebSocket: Refusing, crypto: webcrypto });
    t.after(() => client.close());
    await until(() => urls.length >= count);
    return urls.slice(0, count);
  };
  assert.deepEqual(await dialled("ws://h:1/games/flock/red/?key=1"), ["ws://h:1/games/flock/ws?key=1"]);
  assert.deepEqual(await dialled("wss://h", 2), ["wss://h/ws", "wss://h:7777/ws"]);
  assert.deepEqual(await dialled("wss://h:443/red", 2), ["wss://h/ws", "wss://h/ws"]);
  assert.deepEqual(await dialled("ws://ada:pw@[::1]:9/ws"), ["ws://ada:pw@[::1]:9/ws"]);
  await assert.rejects(dialled("udp://h"), /use ws:/);
  await assert.rejects(dialled("ws://h/my room"), /a room's name/);
});
