// A tickflock_event. There may be thousands in a tick, so its members are read by their offsets.
import { type Pointer, view } from "./wasm";

/** TICKFLOCK_ON_... */
export const on = {
  state: 1,
  welcome: 2,
  applied: 4,
  refusal: 8,
  event: 16,
  add: 32,
  change: 64,
  remove: 128,
  announcement: 256,
};

const uint32At = (at: Pointer) => view().getUint32(at, true);
const countAt = (at: Pointer) => uint32At(at) + uint32At(at + 4) * 2 ** 32;

export const kindOf = uint32At;
export const rowOf = (event: Pointer) => uint32At(event + 4);
export const idOf = (event: Pointer) => countAt(event + 8);
/** A number if it fits one exactly, which is far quicker as a key. */
export const componentsOf = (event: Pointer) =>
  uint32At(event + 20) === 0 ? uint32At(event + 16) : view().getBigUint64(event + 16, true);
export const commandOf = (event: Pointer) => countAt(event + 24);
export const typeOf = (event: Pointer) => uint32At(event + 32);
export const valuesOf = (event: Pointer) => uint32At(event + 40);
