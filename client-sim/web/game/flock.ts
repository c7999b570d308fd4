import { type Client, type Field, Interpolator, type Schema, type Track } from "../lib";
import { haloImage, paletteIndex, sprite2Image, spriteImage } from "./art";
import { Batch } from "./batch";
import type { Camera } from "./camera";

const moverUnits = 1.8;
const minMoverPixels = 8;

/** Turns the replica's movers into sprites. */
export class Flock {
  /** How many of the movers in view are the player's. */
  own = 0;

  private readonly batch = new Batch();
  private readonly motion: Interpolator;
  private readonly sprite: Field;
  private readonly owner: Field;

  /** Throws if the schema is not the mover game's. */
  constructor(
    private readonly client: Client,
    schema: Schema,
  ) {
    for (const command of ["LeftMouse", "RightMouse", "MouseDown"]) schema.type(command, "Command");
    this.sprite = schema.field("Sprite.name");
    this.owner = schema.field("Owner.player");
    this.motion = new Interpolator(client, ["Position.x", "Position.y", "Direction.degrees"]);
  }

  dispose(): void {
    this.motion.dispose();
  }

  /** The player's own come last, so that they are on top. */
  sprites(camera: Camera, cameraMoved: boolean, now: number): Batch {
    const player = this.client.welcome?.player;
    const own: Track[] = [];
    this.batch.begin(Math.max(moverUnits * camera.scale, minMoverPixels), cameraMoved);
    for (const track of this.motion.sample(now)) {
      const owner = Number(track.entity.value(this.owner) ?? 0);
      if (owner === player) own.push(track);
      else this.add(camera, track, this.imageOf(track), owner);
    }
    for (const track of own) this.add(camera, track, haloImage, player ?? 0);
    for (const track of own) this.add(camera, track, this.imageOf(track), player ?? 0);
    this.own = own.length;
    return this.batch;
  }

  private imageOf({ entity }: Track): number {
    return entity.value(this.sprite) === "Sprite2" ? sprite2Image : spriteImage;
  }

  private add(camera: Camera, { values }: Track, image: number, owner: number): void {
    const { size } = this.batch;
    const x = camera.screenX(values[0]);
    const y = camera.screenY(values[1]);
    if (x < -size || y < -size || x > camera.width + size || y > camera.height + size) return;
    // The images point up, and the screen's angles run clockwise.
    this.batch.add(x, y, ((90 - (values[2] || 0)) * Math.PI) / 180, image, paletteIndex(owner));
  }
}
