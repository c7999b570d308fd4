import { prepareCanvas } from "../shared/dom";
import { cssColour, imagePixels, imageScales, palette } from "./art";
import { type Batch, type Painter, floatsPerSprite } from "./batch";

/** For browsers without WebGL 2: the same picture, one sprite at a time. */
export class CanvasPainter implements Painter {
  private readonly tinted: HTMLCanvasElement[] = [];

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly atlas: HTMLCanvasElement,
  ) {}

  paint({ data, count, size, changed }: Batch): void {
    if (!changed) return;
    const context = prepareCanvas(this.canvas);
    const ratio = context.getTransform().a;
    for (let at = 0; at < count * floatsPerSprite; at += floatsPerSprite) {
      const [x, y, radians, image, colour] = data.subarray(at, at + floatsPerSprite);
      const side = size * imageScales[image] * ratio;
      const [cos, sin] = [Math.cos(radians) * side, Math.sin(radians) * side];
      const atlas = (this.tinted[colour] ??= tint(this.atlas, cssColour(palette[colour])));
      context.setTransform(cos, sin, -sin, cos, x * ratio, y * ratio);
      context.drawImage(atlas, image * imagePixels, 0, imagePixels, imagePixels, -0.5, -0.5, 1, 1);
    }
  }
}

function tint(atlas: HTMLCanvasElement, colour: string): HTMLCanvasElement {
  const copy = Object.assign(document.createElement("canvas"), { width: atlas.width, height: atlas.height });
  const context = copy.getContext("2d");
  if (!context) return atlas;
  context.fillStyle = colour;
  context.fillRect(0, 0, copy.width, copy.height);
  for (const operation of ["hard-light", "destination-in"] as const) {
    context.globalCompositeOperation = operation;
    context.drawImage(atlas, 0, 0);
  }
  return copy;
}
