import { type Schema, type Welcome, maxPendingCommands } from "../lib";
import { byId, part } from "../shared/dom";
import { messageOf, sentence } from "../shared/format";
import { Gestures, type Point } from "../shared/gestures";
import type { Painter } from "./batch";
import { Camera } from "./camera";
import { connect } from "./connect";
import type { Directory } from "./directory";
import { ripple } from "./feedback";
import { Flock } from "./flock";
import { drawGround } from "./ground";
import { Panel } from "./panel";
import { showFailure } from "./status";

/** Ties the player's hands and screen to a client. */
export class Game {
  readonly camera = fittedCamera(part("stage"));
  readonly client = connect(this.camera.view);
  private readonly panel = new Panel(this.client);
  private flock: Flock | undefined;
  private groundRevision = -1;

  constructor(
    private readonly painter: Painter,
    private readonly directory: Directory,
  ) {
    this.client.on("welcome", (welcome, schema) => this.enter(welcome, schema));
    new Gestures(part("stage"), {
      otherClick: (at) => this.click("spawn", "RightMouse", at),
      click: (at) => this.click("order", "LeftMouse", at),
      drag: (from, to, zoom) => this.camera.drag(from, to, zoom),
    });
  }

  draw(now: number): void {
    const { camera, flock } = this;
    if (!flock) return;
    const moved = camera.revision !== this.groundRevision;
    if (moved) {
      this.groundRevision = camera.revision;
      this.client.setView(camera.view);
      drawGround(byId("ground", HTMLCanvasElement), camera);
    }
    this.painter.paint(flock.sprites(camera, moved, now));
    this.panel.update(now, flock.own);
  }

  private enter({ worldSize, maxView }: Welcome, schema: Schema): void {
    this.camera.enter(worldSize, maxView);
    this.flock?.dispose();
    try {
      this.flock = new Flock(this.client, schema);
    } catch (error) {
      this.flock = undefined;
      showFailure({ title: "This page plays only the mover game", text: sentence(`the game ${messageOf(error)}`) });
      void this.client.leave();
    }
  }

  private click(kind: "spawn" | "order", button: string, at: Point): void {
    const { client } = this;
    const isInRoom = client.schema && (client.state === "playing" || client.state === "resuming");
    if (!isInRoom || this.directory.isRecording || client.pendingCommands >= maxPendingCommands) return;
    client.send({ [button]: {}, MouseDown: { ...this.camera.toWorld(at) } });
    ripple(kind, at);
  }
}

function fittedCamera(stage: HTMLElement): Camera {
  const camera = new Camera();
  const fit = () => camera.resize(stage.clientWidth, stage.clientHeight);
  fit();
  new ResizeObserver(fit).observe(stage);
  return camera;
}
