import assert from "node:assert/strict";
import { test } from "node:test";
import { record } from "./support/clients.mjs";
import { fromHex, goldenClient, steps } from "./support/golden.mjs";
import { Interpolator } from "./support/library.mjs";
import { clientMessages, decode, encode } from "./support/wire.mjs";

/** As tests/protocol/golden_test.cpp writes it: every field but a text is the nearest double. */
function replicaJson({ replica, schema }) {
  const plain = (field, value) => (field.scalar === "Text" ? value : Number(field.values.get(value) ?? value));
  const fieldsOf = (entity, name) =>
    Object.fromEntries(schema.find(name).fields.map((field) => [field.name, plain(field, entity.value(field))]));
  const componentsOf = (entity) => Object.fromEntries(entity.components.map((name) => [name, fieldsOf(entity, name)]));
  return Object.fromEntries([...replica].map((entity) => [entity.id, componentsOf(entity)]));
}

test("the replica and the notices match the golden session at every step", async (t) => {
  const { client, playTo } = await goldenClient(t);
  const notices = [];
  client.on("event", (name, { number, text }) => notices.push(`${name} ${number} ${text}`));
  client.on("refusal", (command, reason) => notices.push(`Refusal ${command} ${reason}`));
  steps.forEach((step, at) => {
    playTo(at);
    assert.deepEqual(notices.splice(0), step.notices, `step ${at}`);
    if (step.replica) assert.deepEqual(replicaJson(client), step.replica, `step ${at}`);
  });
  assert.equal(client.goodbye.reason, "Left");
});

test("every kind of field reads as a plain value", async (t) => {
  const { client, playTo } = await goldenClient(t);
  playTo(13);
  const { friend_id, ...fields } = [...client.replica].find((entity) => entity.has("Everything")).get("Everything");
  assert.deepEqual(fields, {
    yes: false,
    tiny: -3,
    small: 65535,
    whole: -70000,
    large: -5_000_000_009n,
    huge: 2n ** 64n - 1n,
    exact: -2,
    precise: 1e-9,
    turn: (3 * 360) / 1024,
    team: "Neutral",
    nested: { flag: true, pair: { a: 1.25, b: -2 }, big: 2.5 },
  });
  assert.deepEqual(client.replica.find(friend_id).get("Count"), { value: -3000 });
  assert.equal(client.replica.find(friend_id).get("Label"), undefined);
  assert.throws(() => client.replica.find(friend_id).has("Cuont"), /lab has no component Cuont; it has At, /);
});

test("callbacks name what was added, changed and removed", async (t) => {
  const { client, playTo } = await goldenClient(t);
  const added = record(client.replica, "add");
  playTo(16);
  assert.equal(added.length, 14);
  const changed = record(client.replica, "change", (_, components) => components.join());
  const removed = record(client.replica, "remove", (entity) => entity.get("Count").value);
  playTo(17);
  assert.deepEqual(changed.sort(), ["At", "Glowing"]);
  assert.deepEqual(removed, [0]);
  assert.equal(added.length, 14, "an entity that changes chunk is not added again");
});

test("commands say what the C++ client's do", async (t) => {
  const { client, playTo, sent } = await goldenClient(t);
  playTo(17);
  client.send({
    Order: { number: 5, team: "Blue", text: "go", nested: { flag: true, pair: { a: 0.5, b: 3 }, big: 1.5 } },
  });
  client.send({ Order: { text: "this text is much too long" } });
  await null;
  const order = ({ type, bytes }) => [type, decode(t, "lab.Order", bytes, "tests/support/lab.fbs")];
  const commandsIn = (packets) =>
    clientMessages(t, packets).flatMap(({ command }) =>
      command ? [[command.number, command.components.map(order)]] : [],
    );
  const golden = commandsIn(steps.flatMap((step) => step.to_server.map(fromHex)));
  assert.equal(golden.length, 2);
  assert.deepEqual(commandsIn(sent), golden);
});

test("a wrong command is an error that names the mistake, and is not queued", async (t) => {
  const { client, playTo } = await goldenClient(t);
  assert.throws(() => client.send({ Order: {} }), /await ready\(\) first/);
  playTo(3);
  for (const [command, message] of [
    [{ News: {} }, /lab has no command News; it has Order/],
    [{ Order: { nested: { flog: true } } }, /Order has no field nested.flog; it has number, team/],
    [{ Order: { team: "Green" } }, /Order.team must be one of Neutral, Red, Blue, not "Green"/],
    [{ Order: { number: 2 ** 31 } }, /Order.number must be a whole number from -2147483648 to 2147483647/],
    [{ Order: { text: 5 } }, /Order.text must be a string, not 5/],
    [{}, /at least one component/],
  ]) {
    assert.throws(() => client.send(command), message);
  }
  assert.equal(client.pendingCommands, 0);
});

test("packets are acknowledged with no timer running", async (t) => {
  const { playTo, sent } = await goldenClient(t);
  playTo(3);
  const { received, stream_ack } = decode(t, "tickflock.wire.ClientPacket", sent.at(-1));
  assert.ok(received > 0 && stream_ack > 0);
});

test("when ticks arrive in a bunch, as on a busy page, the last is acknowledged at once", async (t) => {
  t.mock.method(performance, "now", () => 1000);
  const { playTo, sent } = await goldenClient(t);
  playTo(9);
  const { sequence } = decode(t, "tickflock.wire.ServerPacket", fromHex(steps[9].to_client.at(-1)));
  assert.equal(decode(t, "tickflock.wire.ClientPacket", sent.at(-1)).ack, sequence);
});

test("malformed data ends the session with a reason", async (t) => {
  const last = decode(t, "tickflock.wire.ServerPacket", fromHex(steps[4].to_client.at(-1)));
  const packet = (fields) =>
    encode(t, "tickflock.wire.ServerPacket", { sequence: (last.sequence + 1) >>> 0, tick: last.tick, ...fields })
      .buffer;
  for (const [dataFor, text] of [
    [() => "text", /not a packet/],
    [() => new ArrayBuffer(2000), /not a packet/],
    [() => Uint8Array.of(255, 255, 255, 127).buffer, /damaged FlatBuffer/],
    [() => packet({ state: [0] }), /cut short/],
    [() => packet({ state: [1, 0] }), /impossible chunk handle/],
    [(offset) => packet({ stream_offset: offset, stream: [255, 255, 255, 255] }), /too long/],
  ]) {
    const { client, playTo, deliver, sent } = await goldenClient(t);
    playTo(4);
    deliver(dataFor(decode(t, "tickflock.wire.ClientPacket", sent.at(-1)).stream_ack));
    assert.deepEqual([client.state, client.goodbye.reason], ["closed", "BadMessage"]);
    assert.match(client.goodbye.text, text);
  }
});

test("no damaged byte of the golden session makes the client throw", async (t) => {
  const packets = steps.flatMap((step) => step.to_client);
  let caught = 0;
  for (const [target, hex] of packets.entries()) {
    for (let at = 0; at < hex.length / 2; at++) {
      const { client, deliver } = await goldenClient({ after() {} });
      client.replica.on("add", (entity) => entity.components.map((name) => entity.get(name)));
      try {
        packets.map(fromHex).forEach((bytes, number) => {
          if (number === target) bytes[at] ^= (1 << at % 7) | ((at & 1) << 7);
          deliver(bytes.buffer);
        });
        if (client.goodbye?.reason === "BadMessage") caught++;
      } finally {
        client.close();
      }
    }
  }
  t.diagnostic(`${caught} were found to be malformed`);
  assert.ok(caught > 0);
});

test("an entity can still be read long after its removal, though its place is used again", async (t) => {
  const { client, playTo } = await goldenClient(t);
  const removed = record(client.replica, "remove");
  playTo(25);
  assert.deepEqual([removed[0].components, removed[0].get("Count")], [["At", "Count"], { value: 0 }]);
  assert.equal(removed.find((entity) => entity.has("Label")).get("Label").text, "bye");
});

test("a handler may close the client and join anew in the middle of a packet", async (t) => {
  const { client, playTo } = await goldenClient(t);
  const states = record(client, "state");
  const stop = client.replica.on("add", () => {
    stop();
    client.close();
    assert.deepEqual([client.state, client.goodbye.reason], ["closed", "Left"]);
    client.joinAnew();
  });
  for (let step = 0; !states.includes("closed"); step++) playTo(step);
  assert.deepEqual(states, ["playing", "closed", "joining"]);
  assert.equal(client.schema, undefined);
});

test("closing from the welcome's handler passes over the entities in the same packet", async (t) => {
  const { client, playTo } = await goldenClient(t);
  const added = record(client.replica, "add");
  client.on("welcome", () => client.close());
  playTo(3);
  assert.deepEqual([client.state, added], ["closed", []]);
});

test("the replica stays from joinAnew() until the next welcome", async (t) => {
  const { client, playTo } = await goldenClient(t);
  playTo(3);
  client.close();
  client.joinAnew();
  assert.equal(client.replica.size, 14);
});

test("what a handler sets up works at once, for the rest of its packet", async (t) => {
  const { client, playTo } = await goldenClient(t);
  const motion = new Interpolator(client, ["Count.value"]);
  const drawn = record(client.replica, "add", (entity) =>
    [...motion.sample()].some((track) => track.entity === entity),
  );
  playTo(3);
  assert.equal(drawn.filter(Boolean).length, 12);
});

test("it works behind a Proxy, as in a reactive framework", async (t) => {
  const { client, playTo } = await goldenClient(t);
  playTo(3);
  const entity = [...new Proxy(client.replica, {})].find((other) => other.has("Count"));
  assert.deepEqual(new Proxy(entity, {}).components, ["At", "Count"]);
  assert.equal({ ...entity }.tick, entity.tick);
  assert.equal([...new Proxy(new Interpolator(new Proxy(client, {}), ["At.x"]), {}).sample()].length, 13);
});

test("what a socket throws is reported later, and the client carries on", async (t) => {
  const { client, playTo, sent } = await goldenClient(t);
  const reports = [];
  t.mock.method(globalThis, "queueMicrotask", (report) => reports.push(report));
  sent.push = () => assert.fail("the socket is broken");
  playTo(3);
  assert.throws(reports[0], /the socket is broken/);
  assert.equal(client.replica.size, 14);
});
