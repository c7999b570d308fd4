export const spriteImage = 0;
export const sprite2Image = 1;
export const haloImage = 2;
export const imagePixels = 128;
export const imageFiles = ["sprite.svg", "sprite2.svg", "halo.svg"];

/** How much larger than a mover each image is drawn. */
export const imageScales = [1, 1, 1.35];

export type Colour = readonly [red: number, green: number, blue: number];

const playerColours = 32;
const goldenAngle = 137.508;

/** From 0 to 1. The first is for movers that nobody owns; players who join in turn get hues far apart. */
export const palette: readonly Colour[] = [
  [0.4, 0.46, 0.6],
  ...Array.from({ length: playerColours }, (_, at) => colourOfHue(168 + at * goldenAngle)),
];

export function paletteIndex(player: number): number {
  return player === 0 ? 0 : 1 + ((player - 1) % playerColours);
}

export function cssColour(colour: Colour): string {
  return `rgb(${colour.map((channel) => Math.round(channel * 255)).join(" ")})`;
}

/** All the images side by side, in grey. */
export async function loadAtlas(): Promise<HTMLCanvasElement> {
  const images = await Promise.all(imageFiles.map(loadImage));
  const atlas = Object.assign(document.createElement("canvas"), {
    width: imagePixels * images.length,
    height: imagePixels,
  });
  images.forEach((image, at) => atlas.getContext("2d")?.drawImage(image, at * imagePixels, 0));
  return atlas;
}

function loadImage(file: string): Promise<HTMLImageElement> {
  return new Promise((resolve, reject) => {
    const image = new Image();
    image.onload = () => resolve(image);
    image.onerror = () => reject(new Error(`could not load ${file}`));
    image.src = file;
  });
}

function colourOfHue(degrees: number): Colour {
  const channel = (peak: number) =>
    0.66 + 0.34 * Math.max(-1, Math.min(1, 1.5 * Math.cos(((degrees - peak) * Math.PI) / 180)));
  return [channel(0), channel(120), channel(240)];
}
