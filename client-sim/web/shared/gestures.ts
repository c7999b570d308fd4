export interface Point {
  readonly x: number;
  readonly y: number;
}

const longPressMs = 400;
/** A press that strays further is a drag. */
const slopPixels = { mouse: 6, touch: 12 };
const zoomPerWheelPixel = 0.0015;
const pixelsPerWheelLine = 32;

/** Points are in CSS pixels from the element's corner. */
export interface Actions {
  click(at: Point): void;
  /** A right click, or a long press. */
  otherClick(at: Point): void;
  drag(from: Point, to: Point, zoom: number): void;
}

/** Turns a mouse, a pen or fingers into clicks, drags and zooms. */
export class Gestures {
  private readonly pointers = new Map<number, Point>();
  /** The press may yet be a click. */
  private undecided = false;
  private longPress: number | undefined;

  constructor(
    private readonly stage: HTMLElement,
    private readonly actions: Actions,
    signal?: AbortSignal,
  ) {
    stage.addEventListener("pointerdown", (event) => this.press(event), { signal });
    stage.addEventListener("pointermove", (event) => this.move(event), { signal });
    stage.addEventListener("pointerup", (event) => this.release(event), { signal });
    stage.addEventListener("pointercancel", (event) => this.release(event), { signal });
    stage.addEventListener("contextmenu", (event) => event.preventDefault(), { signal });
    stage.addEventListener("wheel", (event) => this.wheel(event), { passive: false, signal });
  }

  private press(event: PointerEvent): void {
    const at = this.pointOf(event);
    // Control and click is a Mac's right click.
    if (event.button === 2 || (event.button === 0 && event.ctrlKey)) {
      this.actions.otherClick(at);
      return;
    }
    this.stage.setPointerCapture(event.pointerId);
    this.pointers.set(event.pointerId, at);
    this.decide();
    this.undecided = this.pointers.size === 1 && event.button === 0;
    if (!this.undecided || event.pointerType === "mouse") return;
    this.longPress = setTimeout(() => {
      this.decide();
      this.actions.otherClick(at);
    }, longPressMs);
  }

  private move(event: PointerEvent): void {
    const from = this.pointers.get(event.pointerId);
    const to = this.pointOf(event);
    const slop = event.pointerType === "mouse" ? slopPixels.mouse : slopPixels.touch;
    if (!from || (this.undecided && distance(from, to) < slop)) return;
    this.decide();
    this.stage.classList.add("dragging");
    const other = [...this.pointers].find(([id]) => id !== event.pointerId)?.[1];
    this.pointers.set(event.pointerId, to);
    if (other) this.actions.drag(middle(from, other), middle(to, other), distance(to, other) / distance(from, other));
    else this.actions.drag(from, to, 1);
  }

  private release(event: PointerEvent): void {
    const at = this.pointers.get(event.pointerId);
    if (!at) return;
    this.pointers.delete(event.pointerId);
    if (this.undecided && event.type === "pointerup") this.actions.click(at);
    this.decide();
    this.stage.classList.remove("dragging");
  }

  private wheel(event: WheelEvent): void {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : pixelsPerWheelLine);
    // A pinch on a touchpad comes as control and a wheel, in far smaller steps.
    const zoom = Math.exp(-pixels * zoomPerWheelPixel * (event.ctrlKey ? 5 : 1));
    this.actions.drag(this.pointOf(event), this.pointOf(event), zoom);
  }

  private pointOf({ clientX, clientY }: MouseEvent): Point {
    const { left, top } = this.stage.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  }

  private decide(): void {
    this.undecided = false;
    clearTimeout(this.longPress);
  }
}

/** At least 1, since it is divided by. */
function distance(a: Point, b: Point): number {
  return Math.max(1, Math.hypot(a.x - b.x, a.y - b.y));
}

function middle(a: Point, b: Point): Point {
  return { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 };
}
