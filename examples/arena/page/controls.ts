import type { Controls as ControlsTable } from "./arena";
import type { Camera } from "./camera";
import { byId } from "./dom";
import { type Vec, ahead } from "./world";

/** A thumb on the screen: where it came down, and where it is. */
export interface Stick {
  pointer: number;
  from: Vec;
  to: Vec;
}

export const stickPixels = 50;
/** The right stick fires once it is pushed this far. */
const firingPush = 0.6;
const stickAimDistance = 12;

/** Turns the keys and the mouse, or two thumbs, into the table Controls. */
export class Controls {
  runStick: Stick | undefined;
  aimStick: Stick | undefined;

  private readonly keys = new Set<string>();
  private mouse: Vec | undefined;
  private buttons = 0;
  private stickHeading = 0;
  /** A click can begin and end between two frames. */
  private tapped = { rifle: false, rocket: false };

  constructor(canvas: HTMLCanvasElement) {
    addEventListener("keydown", (event) => this.keyDown(event));
    addEventListener("keyup", ({ code }) => this.keys.delete(code));
    // The page would never hear that they were let go.
    addEventListener("blur", () => this.letGo());
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    canvas.addEventListener("mousedown", ({ button, buttons }) => {
      this.buttons = buttons;
      this.tapped[button === 0 ? "rifle" : "rocket"] = true;
    });
    addEventListener("mouseup", ({ buttons }) => (this.buttons &= buttons));
    canvas.addEventListener("pointerdown", (event) => this.pointerDown(event));
    addEventListener("pointermove", (event) => this.pointerMove(event));
    for (const end of ["pointerup", "pointercancel"] as const) addEventListener(end, (event) => this.pointerUp(event));
    byId("launch", HTMLButtonElement).addEventListener("pointerdown", () => (this.tapped.rocket = true));
  }

  /** Call it once a frame. `self` is where the player's fighter is drawn. */
  read(self: Vec, camera: Camera): ControlsTable {
    const run = this.runStick ? pushOf(this.runStick) : this.keyDirection();
    const push = this.aimStick ? pushOf(this.aimStick) : { x: 0, y: 0 };
    if (push.x !== 0 || push.y !== 0) this.stickHeading = Math.atan2(push.y, push.x);
    const aim = this.mouse ? camera.toWorld(this.mouse) : ahead(self, this.stickHeading, stickAimDistance);
    const rifle = this.tapped.rifle || (this.buttons & 1) !== 0 || Math.hypot(push.x, push.y) > firingPush;
    const rocket = this.tapped.rocket || (this.buttons & 2) !== 0 || this.keys.has("Space");
    this.tapped = { rifle: false, rocket: false };
    return { x: run.x, y: run.y, aim_x: aim.x, aim_y: aim.y, rifle, rocket };
  }

  private keyDirection(): Vec {
    const held = (...codes: string[]) => Number(codes.some((code) => this.keys.has(code)));
    return {
      x: held("KeyD", "ArrowRight") - held("KeyA", "ArrowLeft"),
      y: held("KeyS", "ArrowDown") - held("KeyW", "ArrowUp"),
    };
  }

  private keyDown({ code, target, ctrlKey, metaKey }: KeyboardEvent): void {
    const isTyping = target instanceof HTMLInputElement && target.type === "text";
    if (isTyping || ctrlKey || metaKey) return;
    this.keys.add(code);
    if (code === "Space") this.tapped.rocket = true;
  }

  private letGo(): void {
    this.keys.clear();
    this.buttons = 0;
    this.runStick = this.aimStick = undefined;
  }

  private pointerDown(event: PointerEvent): void {
    if (event.pointerType === "touch") {
      event.preventDefault(); // or a tap would also be a click
      const at = { x: event.clientX, y: event.clientY };
      this[at.x < innerWidth / 2 ? "runStick" : "aimStick"] = { pointer: event.pointerId, from: at, to: at };
    }
    this.pointerMove(event);
  }

  private pointerMove({ pointerType, pointerId, clientX: x, clientY: y }: PointerEvent): void {
    this.mouse = pointerType === "touch" ? undefined : { x, y };
    for (const stick of [this.runStick, this.aimStick]) {
      if (stick?.pointer === pointerId) stick.to = { x, y };
    }
  }

  private pointerUp({ pointerId }: PointerEvent): void {
    if (this.runStick?.pointer === pointerId) this.runStick = undefined;
    if (this.aimStick?.pointer === pointerId) this.aimStick = undefined;
  }
}

/** Its length is at most 1. */
export function pushOf({ from, to }: Stick): Vec {
  const reach = Math.max(stickPixels, Math.hypot(to.x - from.x, to.y - from.y));
  return { x: (to.x - from.x) / reach, y: (to.y - from.y) / reach };
}
