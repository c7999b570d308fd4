// eslint-disable-next-line @typescript-eslint/triple-slash-reference -- the generator of tickflock.d.mts needs it
/// <reference path="./core-bytes.d.ts" />
// The C++ core as WebAssembly. One instance serves every client, since a browser allows only so many memories.
import bytes from "tickflock-core";
import { throwLater } from "./emitter";

export type Pointer = number;
type Status = number;

/** tickflock.h, with web/core/connect.cpp in place of tickflock_connect(). */
interface Exports {
  memory: WebAssembly.Memory;
  _initialize(): void;
  malloc(size: number): Pointer;
  free(pointer: Pointer): void;
  web_connect(...parts: [Pointer, Pointer, number, Pointer, Pointer, options: Pointer, client: Pointer]): Status;
  web_listen(client: Pointer, kinds: number): Status;
  web_receive(connection: Pointer, packet: Pointer, size: number, now: number): void;
  web_stop_reading(client: Pointer): void;
  web_is_paused(client: Pointer): number;
  web_max_packet_bytes(): number;
  web_next_dial(client: Pointer): number;
  tickflock_error(): Pointer;
  tickflock_update(client: Pointer, now: number): Status;
  tickflock_set_view(client: Pointer, minX: number, minY: number, maxX: number, maxY: number): Status;
  tickflock_leave(client: Pointer): Status;
  tickflock_close(client: Pointer): Status;
  tickflock_join_anew(client: Pointer): Status;
  tickflock_export_session(client: Pointer, bytes: Pointer, size: Pointer): Status;
  tickflock_destroy(client: Pointer): Status;
  tickflock_get_state(client: Pointer): number;
  tickflock_get_welcome(client: Pointer): Pointer;
  tickflock_get_goodbye(client: Pointer): Pointer;
  tickflock_get_stats(client: Pointer): Pointer;
  tickflock_get_room(client: Pointer, index: number): Pointer;
  tickflock_get_type(client: Pointer, type: number): Pointer;
  tickflock_get_field(client: Pointer, field: number): Pointer;
  tickflock_send(...command: [Pointer, types: Pointer, number, values: Pointer, number, result: Pointer]): Status;
  tickflock_set_input(client: Pointer, type: number, values: Pointer, count: number): Status;
  tickflock_find_row(client: Pointer, id: bigint): number;
  tickflock_get_replica(client: Pointer): Pointer;
  tickflock_get_entity(client: Pointer, row: number): Pointer;
  tickflock_get_value(client: Pointer, row: number, field: number, value: Pointer): Status;
  tickflock_create_interpolator(client: Pointer, fields: Pointer, count: number, interpolator: Pointer): Status;
  tickflock_destroy_interpolator(interpolator: Pointer): Status;
  tickflock_tick_to_draw(client: Pointer, now: number): number;
  tickflock_interpolate(interpolator: Pointer, tick: number, numbers: Pointer, capacity: number): Status;
  tickflock_draw(client: Pointer, now: number): Status;
  tickflock_set_prediction(client: Pointer, on: number): Status;
  tickflock_why_not_predicting(client: Pointer): Pointer;
}

/** What the core asks of the client that called it. web/core/host.hpp is the other side. */
export interface Host {
  dial(connection: Pointer, port: number, target: string): void;
  socketState(): number;
  send(packet: Uint8Array): void;
  hangUp(): void;
  handle(event: Pointer): void;
  fillRandom(bytes: Uint8Array): void;
}

const wrongState = 2;
const notSupported = 52;
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

let instance: Exports | undefined;
let host: Host | undefined;
let heap = new Uint8Array();
let heapView = new DataView(heap.buffer);

/** It is compiled on first use, without waiting, because `new Client()` is synchronous. */
export function wasm(): Exports {
  return (instance ??= instantiate());
}

/** Runs a call into the core, whose requests go to `caller`. A handler may call into another client meanwhile. */
export function onBehalfOf<T>(caller: Host, call: () => T): T {
  const outer = host;
  host = caller;
  try {
    return call();
  } finally {
    host = outer;
  }
}

/** Throws the core's message unless the status is TICKFLOCK_OK. */
export function check(status: Status): void {
  if (status === 0) return;
  const message = textAt(wasm().tickflock_error());
  throw status === wrongState ? new Error(message) : new RangeError(message);
}

/** The core's clock for a time from performance.now(). It starts late, since the core takes 0 for "long ago". */
export function coreTime(milliseconds = performance.now()): number {
  return 3600 + milliseconds / 1000;
}

/** Do not keep it over a call into the core, which may move the memory. */
export function memory(): Uint8Array {
  if (heap.length === 0) {
    heap = new Uint8Array(wasm().memory.buffer);
    heapView = new DataView(heap.buffer);
  }
  return heap;
}

/** Likewise. */
export function view(): DataView {
  memory();
  return heapView;
}

export function bytesAt(pointer: Pointer, size: number): Uint8Array {
  return memory().subarray(pointer, pointer + size);
}

export function textAt(pointer: Pointer, size = memory().indexOf(0, pointer) - pointer): string {
  return decoder.decode(bytesAt(pointer, size));
}

/** An exception must not pass through the core, which cannot unwind. It is reported as uncaught afterwards. */
function shielded(call: (first: number, second: number, third: number) => unknown): typeof call {
  return (first, second, third) => {
    try {
      return call(first, second, third);
    } catch (error) {
      throwLater(error);
      return 0;
    }
  };
}

function instantiate(): Exports {
  const module = new WebAssembly.Module(bytes);
  // The C library refers to files and the like, which the core never uses.
  const system: WebAssembly.ModuleImports = {};
  for (const { name } of WebAssembly.Module.imports(module)) system[name] = () => notSupported;
  system.random_get = (pointer: Pointer, size: number) => {
    if (!host) return notSupported;
    host.fillRandom(bytesAt(pointer, size));
    return 0;
  };
  const imports = {
    dial: shielded((connection: Pointer, port: number, target: Pointer) =>
      host?.dial(connection, port, textAt(target)),
    ),
    socketState: shielded(() => host?.socketState()),
    send: shielded((packet: Pointer, size: number) => host?.send(bytesAt(packet, size).slice())),
    hangUp: shielded(() => host?.hangUp()),
    handle: shielded((_user: Pointer, event: Pointer) => host?.handle(event)),
    crash(message: Pointer) {
      throw new Error(`Tickflock's core has failed: ${textAt(message)}`);
    },
  };
  const { exports } = new WebAssembly.Instance(module, { host: imports, wasi_snapshot_preview1: system });
  const typed = exports as unknown as Exports;
  typed._initialize();
  return typed;
}
