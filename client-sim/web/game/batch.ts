export const floatsPerSprite = 5;

/** One frame's sprites, back to front: x and y in CSS pixels, radians clockwise, image, and palette index. */
export class Batch {
  data = new Float32Array(1024 * floatsPerSprite);
  count = 0;
  /** A mover's side, in CSS pixels. */
  size = 0;

  private differs = false;
  private lastCount = 0;

  /** A still world is not painted again, which spares a phone's battery. */
  get changed(): boolean {
    return this.differs || this.count !== this.lastCount;
  }

  begin(size: number, cameraMoved: boolean): void {
    this.lastCount = this.count;
    this.count = 0;
    this.size = size;
    this.differs = cameraMoved;
  }

  add(x: number, y: number, radians: number, image: number, colour: number): void {
    const at = this.count++ * floatsPerSprite;
    if (at === this.data.length) {
      const larger = new Float32Array(at * 2);
      larger.set(this.data);
      this.data = larger;
    }
    this.put(at, x);
    this.put(at + 1, y);
    this.put(at + 2, radians);
    this.put(at + 3, image);
    this.put(at + 4, colour);
  }

  private put(at: number, value: number): void {
    if (this.data[at] === Math.fround(value)) return;
    this.data[at] = value;
    this.differs = true;
  }
}

export interface Painter {
  paint(batch: Batch): void;
}
