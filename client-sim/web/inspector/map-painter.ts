import { prepareCanvas } from "../shared/dom";
import type { Point } from "../shared/gestures";
import { colours } from "./colours";
import type { Area, Density, MapPoint, Survey } from "./types";
import type { Viewport } from "./viewport";

const minGridPixels = 70;
/** Of what the chosen player is not sent. */
const hiddenAlpha = 0.22;

export interface Picture {
  survey: Survey;
  colourOf: (point: MapPoint) => string;
  /** Where the watched entity is. */
  watched: Point | undefined;
}

/** Draws a survey: the ground with its grid, the entities or their density, and the chosen player's view. */
export class MapPainter {
  private pen: CanvasRenderingContext2D;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly viewport: Viewport,
  ) {
    this.pen = prepareCanvas(canvas);
  }

  paint({ survey, colourOf, watched }: Picture): void {
    this.pen = prepareCanvas(this.canvas);
    const half = survey.world_size / 2;
    if (survey.position.length > 0) this.paintGround({ min_x: -half, min_y: -half, max_x: half, max_y: half });
    const hasPlayer = survey.player !== undefined;
    if (survey.density) this.paintDensity(survey.density, hasPlayer);
    // Fewer can be larger.
    const radius = Math.min(Math.max(this.viewport.scale * 0.4, 2.5, 85 / Math.sqrt(survey.points.length)), 7);
    for (const point of survey.points) this.paintPoint(point, radius, colourOf(point), hasPlayer && !point[6]);
    this.pen.globalAlpha = 1;
    if (survey.player?.view) this.paintView(survey.player.view);
    if (watched) this.paintRing(watched, radius + 5);
  }

  /** What lies far off the canvas is cut, since a dashed line costs by its length. */
  private boxOf({ min_x, min_y, max_x, max_y }: Area): [number, number, number, number] {
    const [one, other] = [this.viewport.toScreen(min_x, min_y), this.viewport.toScreen(max_x, max_y)];
    const cut = (pixels: number, side: number) => Math.min(Math.max(pixels, -10), side + 10);
    const [left, right] = [one.x, other.x].map((x) => cut(x, this.canvas.clientWidth));
    const [top, bottom] = [Math.min(one.y, other.y), Math.max(one.y, other.y)].map((y) =>
      cut(y, this.canvas.clientHeight),
    );
    return [left, top, right - left, bottom - top];
  }

  private paintGround(world: Area): void {
    const { pen, viewport, canvas } = this;
    pen.fillStyle = colours.ground;
    pen.fillRect(...this.boxOf(world));
    pen.strokeStyle = colours.line;
    pen.lineWidth = 1;
    pen.strokeRect(...this.boxOf(world));

    const power = 10 ** Math.floor(Math.log10(minGridPixels / viewport.scale));
    const step = power * ([1, 2, 5].find((times) => times * power * viewport.scale >= minGridPixels) ?? 10);
    const { area } = viewport;
    const linesFrom = (min: number, max: number) =>
      Array.from(
        { length: Math.floor(max / step) - Math.ceil(min / step) + 1 },
        (_, at) => (Math.ceil(min / step) + at) * step,
      );
    const label = (value: number, x: number, y: number) => {
      pen.fillStyle = colours.dim;
      pen.fillText(String(Number(value.toPrecision(10))), x, y);
    };
    Object.assign(pen, { font: "10px system-ui, sans-serif", textAlign: "left", textBaseline: "bottom" });
    for (const value of linesFrom(area.min_x, area.max_x)) {
      const x = Math.round(viewport.toScreen(value, 0).x);
      pen.fillStyle = colours.grid;
      pen.fillRect(x, 0, 1, canvas.clientHeight);
      label(value, x + 3, canvas.clientHeight - 2);
    }
    for (const value of linesFrom(area.min_y, area.max_y)) {
      const y = Math.round(viewport.toScreen(0, value).y);
      pen.fillStyle = colours.grid;
      pen.fillRect(0, y, canvas.clientWidth, 1);
      if (y < canvas.clientHeight - 16) label(value, 3, y - 1);
    }
  }

  private paintDensity({ min_x, min_y, side, columns, counts, sent_counts }: Density, hasPlayer: boolean): void {
    const { pen } = this;
    const most = Math.max(...counts);
    counts.forEach((entities, at) => {
      if (entities === 0) return;
      const [x, y] = [min_x + (at % columns) * side, min_y + Math.floor(at / columns) * side];
      const [left, top, width, height] = this.boxOf({ min_x: x, min_y: y, max_x: x + side, max_y: y + side });
      const isHidden = hasPlayer && sent_counts[at] === 0;
      pen.globalAlpha = (0.12 + 0.75 * (entities / most)) * (isHidden ? 0.45 : 1);
      pen.fillStyle = isHidden ? colours.dim : colours.accent;
      pen.fillRect(left, top, width - 0.5, height - 0.5);
    });
  }

  /** One that has a heading is an arrow. */
  private paintPoint(
    [, groundX, groundY, , degrees]: MapPoint,
    radius: number,
    colour: string,
    isHidden: boolean,
  ): void {
    const { pen, viewport } = this;
    const { x, y } = viewport.toScreen(groundX, groundY);
    pen.globalAlpha = isHidden ? hiddenAlpha : 1;
    pen.fillStyle = colour;
    pen.beginPath();
    if (degrees === null || radius < 3.5) {
      pen.arc(x, y, radius * 0.8, 0, 2 * Math.PI);
    } else {
      const corners = [
        [0, 1.4],
        [2.5, 1.2],
        [Math.PI, 0.45],
        [-2.5, 1.2],
      ];
      for (const [turn, reach] of corners) {
        const angle = (degrees * Math.PI) / 180 + turn;
        pen.lineTo(x + Math.cos(angle) * radius * reach, y + Math.sin(angle) * radius * reach * viewport.ySign);
      }
    }
    pen.fill();
  }

  private paintView(view: Area): void {
    const { pen } = this;
    if (view.min_x > view.max_x) return;
    Object.assign(pen, { strokeStyle: colours.warn, lineWidth: 1.5 });
    pen.setLineDash([6, 4]);
    pen.strokeRect(...this.boxOf(view));
    pen.setLineDash([]);
  }

  private paintRing(at: Point, radius: number): void {
    const { pen } = this;
    const { x, y } = this.viewport.toScreen(at.x, at.y);
    Object.assign(pen, { strokeStyle: colours.text, lineWidth: 2 });
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.stroke();
  }
}
