import { byId } from "../shared/dom";
import { messageOf } from "../shared/format";
import { loadAtlas } from "./art";
import type { Painter } from "./batch";
import { CanvasPainter } from "./canvas-painter";
import { showStatus, toast } from "./feedback";
import { eachFrame } from "./frames";
import { Game } from "./game";
import { GlPainter } from "./gl-painter";
import { offerNewRoom } from "./rooms";

function makePainter(atlas: HTMLCanvasElement): Painter {
  const canvas = byId("movers", HTMLCanvasElement);
  const gl = canvas.getContext("webgl2", { antialias: false, depth: false });
  if (gl) return new GlPainter(canvas, gl, atlas);
  toast("this browser has no WebGL 2, so large flocks will be slow");
  return new CanvasPainter(canvas, atlas);
}

function fail(error: unknown): void {
  showStatus("The game cannot run", messageOf(error));
}

async function main(): Promise<void> {
  offerNewRoom();
  const game = new Game(makePainter(await loadAtlas()));
  // For the browser's console.
  Object.assign(window, { tickflock: game });
  eachFrame((now) => {
    try {
      game.draw(now);
    } catch (error) {
      fail(error);
      throw error;
    }
  });
}

main().catch(fail);
