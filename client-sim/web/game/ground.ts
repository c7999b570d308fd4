import { prepareCanvas } from "../shared/dom";
import type { Camera } from "./camera";

const minGridPixels = 20;

/** The world's square and its grid. It is drawn only when the camera has moved. */
export function drawGround(canvas: HTMLCanvasElement, camera: Camera): void {
  const context = prepareCanvas(canvas);
  const half = camera.worldSize / 2;
  const side = camera.worldSize * camera.scale;
  const world = new Path2D();
  world.rect(camera.screenX(-half), camera.screenY(half), side, side);

  context.fillStyle = "#121a31";
  context.fill(world);

  const spacing = 2 ** Math.ceil(Math.log2(minGridPixels / camera.scale));
  context.save();
  context.clip(world);
  drawGrid(context, camera, spacing, "rgb(140 170 255 / 5%)");
  drawGrid(context, camera, spacing * 4, "rgb(140 170 255 / 8%)");
  context.restore();

  context.strokeStyle = "#35456f";
  context.lineWidth = 2;
  context.stroke(world);
}

function drawGrid(context: CanvasRenderingContext2D, camera: Camera, spacing: number, colour: string): void {
  const step = spacing * camera.scale;
  context.fillStyle = colour;
  for (let x = camera.screenX(0) % step; x < camera.width; x += step)
    context.fillRect(Math.floor(x), 0, 1, camera.height);
  for (let y = camera.screenY(0) % step; y < camera.height; y += step)
    context.fillRect(0, Math.floor(y), camera.width, 1);
}
