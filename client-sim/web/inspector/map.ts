import { byId, part, setText } from "../shared/dom";
import { count, counted } from "../shared/format";
import { Gestures, type Point } from "../shared/gestures";
import { poll } from "../shared/poll";
import { colourNumber, colours } from "./colours";
import { Legend } from "./legend";
import { MapPainter } from "./map-painter";
import { type Scope, on } from "./scope";
import type { MapPoint, Survey } from "./types";
import { Viewport } from "./viewport";
import type { Watch } from "./watch";

const refreshMs = 60;
/** The wait between two surveys is this many times what one takes, which leaves the room nearly all of its time. */
const restPerWork = 40;
const maxRestMs = 1000;
const hitPixels = 22;
const zoomPerClick = 4;
const zoomPerButton = 2;
/** A few entities that stand together are not shown any nearer than this. */
const leastFittedSide = 16;

/** The live map: it asks for the part of the ground that is on show, and takes clicks, drags and zooms. */
export class WorldMap {
  answeredAt: number | undefined;
  refreshSoon: () => void = () => undefined;

  private readonly canvas = byId("map", HTMLCanvasElement);
  private readonly colouring = byId("colouring", HTMLSelectElement);
  private readonly viewport = new Viewport(this.canvas);
  private readonly painter = new MapPainter(this.canvas, this.viewport);
  private readonly legend: Legend;
  private survey: Survey | undefined;
  private wantsFit = true;

  constructor(
    private readonly scope: Scope,
    private readonly watch: Watch,
  ) {
    this.legend = new Legend(scope);
    const click = (at: Point) => this.click(at);
    const drag = (from: Point, to: Point, zoom: number) => {
      this.viewport.drag(from, to, zoom);
      this.draw();
    };
    const middle = () => ({ x: this.canvas.clientWidth / 2, y: this.canvas.clientHeight / 2 });
    new Gestures(this.canvas, { click, otherClick: click, drag }, scope.signal);
    on(scope, "zoom-in", "click", () => drag(middle(), middle(), zoomPerButton));
    on(scope, "zoom-out", "click", () => drag(middle(), middle(), 1 / zoomPerButton));
    on(scope, "fit", "click", () => (this.wantsFit = true));
    on(scope, "flip", "click", () => (this.viewport.yIsUp = !this.viewport.yIsUp));
  }

  begin(): void {
    // The room's own refresh reports a failure.
    this.refreshSoon = poll(refreshMs, () => this.refresh().catch(() => maxRestMs), this.scope.signal);
  }

  bringWatchedIntoSight(): void {
    const at = this.watchedPlace;
    const { min_x, min_y, max_x, max_y } = this.viewport.area;
    if (at && (at.x < min_x || at.x > max_x || at.y < min_y || at.y > max_y)) this.viewport.moveTo(at.x, at.y);
  }

  private get watchedPlace(): Point | undefined {
    const point = this.survey?.points.find(([id]) => id === this.watch.id);
    const [x, y] = point
      ? [point[1], point[2]]
      : (this.survey?.position ?? []).map((path) => this.watch.numberAt(path));
    return x === undefined || y === undefined ? undefined : { x, y };
  }

  /** Gives the time to rest. */
  private async refresh(): Promise<number> {
    const survey = await this.scope.api.map(this.viewport.area, this.scope.player);
    this.answeredAt = performance.now();
    if (this.wantsFit) {
      this.wantsFit = false;
      const half = survey.world_size / 2;
      const world = { min_x: -half, min_y: -half, max_x: half, max_y: half };
      this.viewport.fit(survey.bounds ?? world, Math.min(leastFittedSide, survey.world_size));
      return 0;
    }
    this.survey = survey;
    this.draw();
    this.legend.show(survey.kinds, this.colouring.value === "kind" && !survey.density);
    setText(part("map-note"), this.noteOn(survey));
    return Math.min(survey.survey_ms * restPerWork, maxRestMs);
  }

  private draw(): void {
    const { survey } = this;
    if (!survey) return;
    const ofKinds = survey.kinds.map((kind) => (kind.in_area > 0 ? this.legend.colourOf(kind) : ""));
    const byOwner = ([, , , , , owner]: MapPoint) => (owner === 0 ? colours.dim : colourNumber(owner));
    const colourOf = this.colouring.value === "owner" ? byOwner : ([, , , kind]: MapPoint) => ofKinds[kind];
    this.painter.paint({ survey, colourOf, watched: this.watchedPlace });
  }

  private click(at: Point): void {
    if (this.survey?.density) {
      this.scope.act(() => this.viewport.drag(at, at, zoomPerClick));
      return;
    }
    let nearest = { id: 0, pixels: hitPixels };
    for (const [id, groundX, groundY] of this.survey?.points ?? []) {
      const { x, y } = this.viewport.toScreen(groundX, groundY);
      const pixels = Math.hypot(x - at.x, y - at.y);
      if (pixels <= nearest.pixels) nearest = { id, pixels };
    }
    if (nearest.id !== 0) this.scope.watch(nearest.id, "map");
  }

  private noteOn({ in_area, density, position, player }: Survey): string {
    const chosen = this.scope.player;
    const notes = [
      `${counted(in_area, "entity is", "entities are")} on the map${density ? "; click to zoom in" : ""}.`,
    ];
    if (position.length === 0) notes.push("No component has a position, so they are in rows.");
    if (chosen !== undefined && !player) notes.push(`Player ${chosen} is not in the room.`);
    if (player) notes.push(`Player ${chosen ?? ""} is sent ${count(player.sent)} in all, which are lit.`);
    return notes.join(" ");
  }
}
