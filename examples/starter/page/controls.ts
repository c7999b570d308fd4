import type { Controls } from "./starter";

/** In the page's pixels. */
export interface Place {
  x: number;
  y: number;
}

/** Within this many pixels of the pointer, the player slows down. */
const slowingDistance = 30;

const keysDown = new Set<string>();
let pointer: Place | undefined;

addEventListener("keydown", ({ code }) => keysDown.add(code));
addEventListener("keyup", ({ code }) => keysDown.delete(code));
addEventListener("blur", () => keysDown.clear());
for (const name of ["pointerdown", "pointermove", "pointerup", "pointercancel"] as const) {
  addEventListener(name, ({ buttons, x, y }) => (pointer = buttons === 1 ? { x, y } : undefined));
}

/** `own` is where the player is drawn. */
export function readControls(own: Place | undefined): Controls {
  if (pointer && own) return { x: (pointer.x - own.x) / slowingDistance, y: (own.y - pointer.y) / slowingDistance };
  const held = (...codes: string[]) => Number(codes.some((code) => keysDown.has(code)));
  return {
    x: held("ArrowRight", "KeyD") - held("ArrowLeft", "KeyA"),
    y: held("ArrowUp", "KeyW") - held("ArrowDown", "KeyS"),
  };
}
