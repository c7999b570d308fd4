import { byId } from "../shared/dom";
import { messageOf, sentence } from "../shared/format";
import { isRoomName, mainRoom, roomNameRule, wantedRoom } from "./address";
import { loadAtlas } from "./art";
import type { Painter } from "./batch";
import { CanvasPainter } from "./canvas-painter";
import { Directory } from "./directory";
import { toast } from "./feedback";
import { eachFrame } from "./frames";
import { Game } from "./game";
import { GlPainter } from "./gl-painter";
import { Rooms } from "./rooms";
import { Status, showFailure } from "./status";

function makePainter(atlas: HTMLCanvasElement): Painter {
  const canvas = byId("movers", HTMLCanvasElement);
  const gl = canvas.getContext("webgl2", { antialias: false, depth: false });
  if (gl) return new GlPainter(canvas, gl, atlas);
  toast("this browser has no WebGL 2, so large flocks will be slow");
  return new CanvasPainter(canvas, atlas);
}

function fail(error: unknown): void {
  showFailure({ title: "The game cannot run", text: sentence(messageOf(error)) });
}

async function main(): Promise<void> {
  const directory = new Directory();
  if (wantedRoom && !isRoomName(wantedRoom)) {
    new Rooms(directory);
    showFailure({ title: "There can be no such room", text: roomNameRule, otherRoom: mainRoom });
    return;
  }
  const game = new Game(makePainter(await loadAtlas()), directory);
  new Status(game.client, directory);
  new Rooms(directory, game.client);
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

// A pinch on a touchpad comes as control and a wheel. Over the panel it would zoom the whole page.
addEventListener("wheel", (event) => event.ctrlKey && event.preventDefault(), { passive: false });
main().catch(fail);
