// Reads packets with flatc, so that what the library writes is judged by a reader that is not its own.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { root, temporaryFile } from "./programs.mjs";

function flatc(scope, schema, type, flags, name, content, result) {
  const file = temporaryFile(scope, name, content);
  const options = ["--no-warnings", "-I", join(root, "schemas"), "-o", dirname(file), "--root-type", type, ...flags];
  execFileSync(process.env.FLATC ?? "flatc", [
    ...options,
    join(root, schema),
    ...(result === "it.json" ? ["--"] : []),
    file,
  ]);
  return readFileSync(join(dirname(file), result));
}

export function decode(scope, type, bytes, schema = "schemas/wire.fbs") {
  const flags = ["--json", "--raw-binary", "--strict-json", "--defaults-json"];
  return JSON.parse(flatc(scope, schema, type, flags, "it.bin", Uint8Array.from(bytes), "it.json"));
}

export function encode(scope, type, value) {
  return Uint8Array.from(
    flatc(scope, "schemas/wire.fbs", type, ["--binary"], "it.json", JSON.stringify(value), "it.bin"),
  );
}

/** The ClientMessages that these ClientPackets carry. */
export function clientMessages(scope, packets) {
  const stream = [];
  for (const packet of packets) {
    const { stream: part = [], stream_offset } = decode(scope, "tickflock.wire.ClientPacket", packet);
    stream.splice(stream_offset, part.length, ...part);
  }
  const messages = [];
  while (stream.length !== 0) {
    const length = Buffer.from(stream.splice(0, 4)).readUint32LE();
    messages.push(decode(scope, "tickflock.wire.ClientMessage", stream.splice(0, length)));
  }
  return messages;
}
