export const floatsPerSprite = 5;

/** One frame's sprites, back to front: x and y in CSS pixels, radians clockwise, image, and palette index. */
export class Batch {
  data = new Float32Array(1024 * floatsPerSprite);
  count = 0;
  /** A mover's side, in CSS pixels. */
  size = 0;

  add(x: number, y: number, radians: number, image: number, colour: number): void {
    const at = this.count++ * floatsPerSprite;
    if (at === this.data.length) {
      const larger = new Float32Array(at * 2);
      larger.set(this.data);
      this.data = larger;
    }
    const { data } = this;
    data[at] = x;
    data[at + 1] = y;
    data[at + 2] = radians;
    data[at + 3] = image;
    data[at + 4] = colour;
  }
}

export interface Painter {
  paint(batch: Batch): void;
}
